package effect

// Notes help a reviewer to read the code. They bear on no finding.
type Notes struct {
	// Texts holds what each expression that decodes or puts together a short text
	// came to. It is empty for one that came to several.
	Texts map[Site]string
	// Functions are all that were defined, outer ones before those within them.
	Functions []Function
}

// A Function is a definition. Its name may be empty.
type Function struct {
	Name string
	Site Site
}
