package catalog

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Labels is a set of facts about where a value came from.
type Labels uint64

// The labels, in the order of labelNames.
const (
	EnvAll Labels = 1 << iota
	EnvSecret
	SecretFile
	SystemFile
	SecretStore
	KeyArgument
	WalletArgument
	Clipboard
	Keystrokes
	Screen
	Intercepted
	Typed
	HostName
	HostUser
	HostPath
	HostAddress
	CommandOutput
	FileContent
	FileListing
	Network
	Socket
	Decoded
	Encrypted
	// Request marks what the client of a server chose. It tells of flaws, never of intent.
	Request

	// The labels from here on are too common to be worth a trace or a second
	// look at a function.
	EnvVariable
	Platform
	Argument
	CommandLine
	Gate
	// Prompted marks the answer to a question that the user was asked.
	Prompted
	// Hashed marks a digest, which tells nothing of what went into it.
	Hashed
	Bundled
	Scrambled
	// Serialised marks the text of a whole container, of which no part is just one of its entries.
	Serialised
	// Bulky marks a long text or a run of data from the package itself, and what is made of one.
	Bulky
	// Overflowed marks a text that was too long to be kept.
	Overflowed
	// Started marks what tells a main program from an imported module.
	Started
	// Uncertain marks a value that is only one of those possible.
	Uncertain
	// Overridable marks a default, which unknown input may replace.
	Overridable

	// Traced is the set of labels that keep their origin.
	Traced = EnvVariable - 1
	// Host is the set of labels that identify a machine or its user.
	Host = HostName | HostUser | HostPath | HostAddress
)

var labelNames = []string{
	"env.all", "env.secret", "file.secret", "file.system", "store.secret", "argument.key", "argument.wallet",
	"clipboard", "keystrokes", "screen", "intercepted", "typed",
	"host.name", "host.user", "host.path", "host.address",
	"command.output", "file.content", "file.listing", "network", "socket", "decoded", "encrypted", "request",
	"env.variable", "platform", "argument", "command-line", "gate", "prompted", "hashed", "bundled", "scrambled",
	"serialised", "bulky", "overflowed", "started", "uncertain", "overridable",
}

// LabelsNamed returns the label of that name, or else all whose names continue
// it after a dot: host gives host.name and its kin.
func LabelsNamed(name string) (labels Labels) {
	if i := slices.Index(labelNames, name); i >= 0 {
		return 1 << i
	}
	for i, other := range labelNames {
		if strings.HasPrefix(other, name+".") {
			labels |= 1 << i
		}
	}
	return labels
}

// Each yields the labels one by one, most telling first.
func (l Labels) Each() iter.Seq[Labels] {
	return func(yield func(Labels) bool) {
		for rest := l; rest != 0 && yield(rest&-rest); {
			rest &= rest - 1
		}
	}
}

// Name returns the name of the first label in the set.
func (l Labels) Name() string {
	if l == 0 {
		return ""
	}
	return labelNames[bits.TrailingZeros64(uint64(l))]
}

// UnmarshalYAML reads label names, separated by spaces.
func (l *Labels) UnmarshalYAML(node *yaml.Node) error {
	var names Words
	if err := node.Decode(&names); err != nil {
		return err
	}
	for _, name := range names {
		label := LabelsNamed(name)
		if label == 0 {
			return fmt.Errorf("line %d: unknown label %q", node.Line, name)
		}
		*l |= label
	}
	return nil
}
