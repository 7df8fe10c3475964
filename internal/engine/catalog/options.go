package catalog

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Options is a set of switches on a Behaviour.
type Options uint64

// The options, in the order of optionNames.
const (
	// Outermost makes an import of a.b give a.
	Outermost Options = 1 << iota
	// Global picks the module's variables, and not the function's.
	Global
	// Mutable makes bytes that can change.
	Mutable
	// Wide makes an array of numbers larger than bytes.
	Wide
	// Later calls the function once the caller has ended.
	Later
	// Repeats calls it again and again.
	Repeats
	// WithDescriptor gives a pair of descriptor and path.
	WithDescriptor
	// InMemory writes to a stream that is no file.
	InMemory
	// Walks lists a folder as rows of path, folders and files. With Reads, it says that the path is a folder.
	Walks
	// GivesPaths gives whole paths.
	GivesPaths
	// TakesStreams opens content as well as a path.
	TakesStreams
	// Writes opens for writing.
	Writes
	// Appends joins a part that starts with a slash like any other.
	Appends
	// DotForBareName gives "." as the folder of a bare name.
	DotForBareName
	// Input marks the option that is a process's input.
	Input
	// SavesByName names a download after its address.
	SavesByName
	// ComesInPairs marks a type that is returned as the first of a pair.
	ComesInPairs
	// PrintsAsTarget marks a type whose text is the path or address that it stands for.
	PrintsAsTarget
	// Prints writes all arguments, as a line.
	Prints
	// FromReceiver writes the receiver's content.
	FromReceiver
	// OfInstances links the prototypes of two constructors.
	OfInstances
	// Unpads takes a cipher's padding off.
	Unpads
	// BuiltIn marks a shell's own command, which is no capability.
	BuiltIn
	// Whole marks a member that gives all that its object was made of, such as an error's message.
	Whole
	// OnModules marks a method that can have a module as its receiver.
	OnModules
	// Routes makes a call register a handler only if a route is its first argument.
	Routes
	// Rejects makes a promise fail, and Settled gives a record for each outcome.
	Rejects
	Settled
	// AnyOne gives one of the results, and not a list of all.
	AnyOne
	// OpensPages marks a program that shows an address in the browser.
	OpensPages
)

var optionNames = []string{
	"outermost", "global", "mutable", "wide", "later", "repeats", "with-descriptor", "no-file",
	"walks", "gives-paths", "takes-streams", "writes", "appends", "dot-for-bare-name", "input", "saves-by-name",
	"comes-in-pairs", "prints-as-target", "prints", "from-receiver", "of-instances", "unpads", "built-in",
	"whole", "on-modules", "routes", "rejects", "settled", "any-one", "opens-pages",
}

// Has reports whether any of the options is set.
func (o Options) Has(options Options) bool { return o&options != 0 }

// UnmarshalYAML reads the names of options, separated by spaces.
func (o *Options) UnmarshalYAML(node *yaml.Node) error {
	for name := range strings.FieldsSeq(node.Value) {
		i := slices.Index(optionNames, name)
		if i < 0 {
			return fmt.Errorf("line %d: unknown option %q", node.Line, name)
		}
		*o |= 1 << i
	}
	return nil
}
