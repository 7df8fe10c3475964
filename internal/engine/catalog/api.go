// Package catalog holds what customs knows about the world outside a package:
// which API or program is which source, sink or decoder, and which hosts, paths
// and commands are of which kind. The knowledge itself is YAML: under data/, and
// in the folder of each language.
package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/ir"
)

// An Operation is a kind of effect. Its name is also that of a capability.
type Operation string

// The operations.
const (
	NetSend        Operation = "net.send"
	NetConnect     Operation = "net.connect"
	NetListen      Operation = "net.listen"
	ProcessStart   Operation = "process.start"
	StreamRedirect Operation = "process.redirect"
	CodeEval       Operation = "code.eval"
	NativeLoad     Operation = "native.load"
	FileRead       Operation = "file.read"
	FileList       Operation = "file.list"
	FileWrite      Operation = "file.write"
	FileDelete     Operation = "file.delete"
	EnvRead        Operation = "env.read"
	RegistryWrite  Operation = "registry.write"
	ClipboardWrite Operation = "clipboard.write"
	Capture        Operation = "input.capture"
	Decrypt        Operation = "secret.decrypt"
	WalletOpen     Operation = "wallet.open"
	Hook           Operation = "api.hook"
	DependencyURL  Operation = "dependency.url"
	BinShadow      Operation = "bin.shadow"
	// The injections are places where a request chooses what a server acts on.
	InjectCommand Operation = "inject.command"
	InjectCode    Operation = "inject.code"
	InjectPath    Operation = "inject.path"
	InjectObject  Operation = "inject.object"
	// The rest are facts about a file, not things it does.
	Comment      Operation = "text.comment"
	Obfuscation  Operation = "text.obfuscation"
	EmbeddedText Operation = "text.embedded"
	// Order is what a text tells a coding agent to do.
	Order Operation = "text.order"
)

var operations = []Operation{
	NetSend, NetConnect, NetListen, ProcessStart, StreamRedirect, CodeEval, NativeLoad, FileRead,
	FileList, FileWrite, FileDelete, EnvRead, RegistryWrite, ClipboardWrite, Capture, Decrypt, WalletOpen, Hook,
	DependencyURL, BinShadow, InjectCommand, InjectCode, InjectPath, InjectObject, Comment, Obfuscation, EmbeddedText, Order,
}

// UnmarshalYAML rejects unknown operations.
func (o *Operation) UnmarshalYAML(node *yaml.Node) error {
	if *o = Operation(node.Value); !slices.Contains(operations, *o) {
		return fmt.Errorf("line %d: unknown effect %q; the effects are %v", node.Line, node.Value, operations)
	}
	return nil
}

// An API is a module, function, type or program, and a node in a tree of them.
type API struct {
	// Name is the dotted path, such as os.system.
	Name  string
	title string
	Behaviour
	// Result is the type that Returns names.
	Result  *API
	members map[string]*API
	// sieve has a bit for each member, as most names that code uses are none.
	sieve   [sieveWords]uint64
	defined bool
	// leads says that it, or something reached through it, has an effect or is a source.
	leads bool
}

const sieveWords = 8

// Member returns the named member, or nil. It may be called on nil.
func (a *API) Member(name string) *API {
	if word, bit := sievePlace(name); a == nil || a.sieve[word]&bit == 0 {
		return nil
	}
	member := a.members[name]
	if member == nil && name != "" && unicode.IsLetter(rune(name[0])) && !strings.Contains(name, ":") {
		return a.members[anyMember]
	}
	return member
}

// anyMember stands for every public name that a type does not list, as in a
// proxy whose methods are those of a server.
const anyMember = "*"

func sievePlace(name string) (word uint, bit uint64) {
	if name != "" {
		word = uint(name[0])*31 + uint(name[len(name)/2])*7 + uint(name[len(name)-1])*131 + uint(len(name))*17
	}
	return word / 64 % sieveWords, 1 << (word % 64)
}

// LastName returns the name without its module.
func (a *API) LastName() string { return a.Name[strings.LastIndexByte(a.Name, '.')+1:] }

// MemberNames returns the names of the members, sorted.
func (a *API) MemberNames() []string {
	names := make([]string, 0, len(a.members))
	for name := range a.members {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// Behaviour is what calling an API does. All of it is optional.
type Behaviour struct {
	// Same makes this another name for the API or type given.
	Same string `yaml:"same"`
	// Like gives a type the members of another, beside its own.
	Like   string    `yaml:"like"`
	Effect Operation `yaml:"effect"`
	// Model names the Go code that computes the result.
	Model string `yaml:"model"`
	// Target picks the address, path, command or code that is acted on.
	Target Selector `yaml:"target"`
	// Data picks what is sent or written. For net.send it defaults to everything.
	Data Selector `yaml:"data"`
	// Reads picks a path whose content is added to the data.
	Reads Selector `yaml:"reads"`
	// Saves picks the path that the result is written to.
	Saves Selector `yaml:"saves"`
	// Calls picks a function that is called.
	Calls Selector `yaml:"calls"`
	// With picks the list of arguments for that function, or for a program that is started.
	With Selector `yaml:"with"`
	// Args picks what only the model knows the use of, such as a cipher's key.
	Args map[string]Selector `yaml:"args"`
	// Options vary what the model or the effect does.
	Options Options `yaml:"options"`
	// Text is the result of the model constant, the function of the model calculate, or the program that the API starts.
	Text string `yaml:"text"`
	// Address goes before the target, for a client that only talks to one service.
	Address string `yaml:"address"`
	// Returns names the type of the result, which remembers the target and data.
	Returns string `yaml:"returns"`
	// Keeps makes the receiver remember the target and data of this call.
	Keeps bool `yaml:"keeps"`
	// Labels go on the result, and Hides are taken off it.
	Labels Labels `yaml:"labels"`
	Hides  Labels `yaml:"hides"`
	// Shown is how the unknown result appears in text. Results shown alike are
	// taken to be equal, so $TEMP names one folder however it was found.
	Shown string `yaml:"shown"`
	// Property says that reading the name has the behaviour, without a call.
	Property bool `yaml:"property"`
	// Hookable says that replacing the API intercepts other code's data.
	Hookable bool `yaml:"hookable"`
	// Codec names the decoder or encoder applied to the target.
	Codec string `yaml:"codec"`
	// Runs is the language of the code or script that is run.
	Runs ir.Language `yaml:"runs"`
	// Traits go on the effect, for rules to see.
	Traits Words `yaml:"traits"`
	// Takes lists a program's options that take a value, beside those that
	// selectors name.
	Takes Words `yaml:"takes"`
	// OptionsFrom names an environment variable that holds more options, and Verbs the subcommands that run a script.
	OptionsFrom string `yaml:"options-from"`
	Verbs       Words  `yaml:"verbs"`
	// Flags lists a program's options that count within a cluster, such as -c in -czf.
	Flags Words `yaml:"flags"`
	// DecodesWith lists the options that make a program apply its Codec.
	DecodesWith Words `yaml:"decodes-with"`
	// Windows says that a program's options ignore case and may start with a
	// slash, and Greedy that its Target option takes the rest of the line.
	Windows bool `yaml:"windows"`
	Greedy  bool `yaml:"greedy"`
}

// TakesValue reports whether a program's option is followed by a value.
func (b *Behaviour) TakesValue(option string) bool {
	for _, selector := range slices.AppendSeq([]Selector{b.Target, b.Data, b.Reads, b.Saves, b.With}, maps.Values(b.Args)) {
		if selector.Has(Choice{Position: -1, Name: option}) {
			return true
		}
	}
	return slices.Contains(b.Takes, option)
}

// A Selector lists the ways in which an argument may be given, such as "0 url".
type Selector []Choice

// A Choice is a position, or else the name of a keyword or option, or one of
// the special names below.
type Choice struct {
	Position int // -1 for a name
	Name     string
}

// Special names in a Selector.
const (
	// Self is what the receiver remembers.
	Self = "self"
	// All is the list of positional arguments, and Last the last of them.
	All  = "all"
	Last = "last"
	// AnyURL is the first argument that looks like an address.
	AnyURL = "any-url"
)

// UnmarshalYAML reads choices, separated by spaces.
func (s *Selector) UnmarshalYAML(node *yaml.Node) error {
	var words Words
	if err := node.Decode(&words); err != nil {
		return err
	}
	for _, word := range words {
		if position, err := strconv.Atoi(word); err == nil && position >= 0 {
			*s = append(*s, Choice{Position: position})
		} else {
			*s = append(*s, Choice{Position: -1, Name: word})
		}
	}
	return nil
}

// Has reports whether the selector lists the choice.
func (s Selector) Has(choice Choice) bool { return slices.Contains(s, choice) }

// IsBare reports whether nothing is known of a call to the API, as for a module.
func (a *API) IsBare() bool { return !a.defined }

var brackets = strings.NewReplacer("<", "", ">", "", "builtins.", "", "globalThis.", "")

// Title returns the name as people write it.
func (a *API) Title() string { return a.title }

// LeadsToEffects reports whether the API, a member or what one returns has an effect or is a source.
func (a *API) LeadsToEffects() bool { return a.leads }
