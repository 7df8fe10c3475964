package resolver

// MaxRoots keeps a hostile package from slowing every import. Real ones have a few.
const MaxRoots = 32

// A Project is a folder whose modules are installed together.
type Project struct {
	Folder string
	// Roots are the folders whose content is importable by its own name.
	Roots []string
	// Python3 says that it is made for Python 3, which does not look beside the importing module.
	Python3 bool
	// Requires holds the ImportName of each of its dependencies.
	Requires map[string]bool
}

// NewProject returns a project with the usual roots: the folder, and its src and lib.
func NewProject(folder string) *Project {
	return &Project{Folder: folder, Roots: []string{folder, folder + "src/", folder + "lib/"}, Requires: map[string]bool{}}
}
