package catalog

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// A Class is a kind of address, path, command or other text.
type Class struct {
	// Noun is what a message calls a member: "a tunnel".
	Noun string `yaml:"noun"`
	// Labels go on what is read from a member.
	Labels Labels `yaml:"labels"`
	// Shown is how that appears in text, as in Behaviour.
	Shown string `yaml:"shown"`
	// A text belongs if its host is one of Hosts or below one, or if, once
	// folded, it is one of Equals, ends in one of Endings, holds one of
	// Contains or matches Pattern; and if it holds none of Except.
	Hosts    Words  `yaml:"hosts"`
	Equals   Words  `yaml:"equals"`
	Endings  Words  `yaml:"endings"`
	Contains Words  `yaml:"contains"`
	Pattern  string `yaml:"pattern"`
	Except   Words  `yaml:"except"`
	// Customers leaves out each of Hosts itself, and its site and API, to which the service's own clients talk.
	Customers bool `yaml:"customers"`
	// Needs, if set, lists words of which the text must hold one. It keeps
	// Pattern, which is slow, away from most texts.
	Needs Words `yaml:"needs"`

	name    string
	endings [64]uint64
	pattern func() *regexp.Regexp
}

// A Text is a string made ready for classes to match.
type Text struct {
	// Folded is in lower case, with forward slashes.
	Folded string
	// Host is the text's host name or IP address, if it is an address.
	Host string
}

// NewText prepares s.
func NewText(s string) Text {
	folded := strings.ToLower(s)
	if strings.Contains(folded, `\`) {
		folded = strings.ReplaceAll(strings.ReplaceAll(folded, `\\`, "/"), `\`, "/")
	}
	return Text{Folded: folded, Host: hostOf(folded)}
}

// Holds reports whether the text belongs to the class.
func (c *Class) Holds(text Text) bool {
	within := func(part string) bool { return strings.Contains(text.Folded, part) }
	if len(c.Needs) > 0 && !slices.ContainsFunc(c.Needs, within) {
		return false
	}
	belongs := slices.Contains(c.Equals, text.Folded) ||
		text.Host != "" && slices.ContainsFunc(c.Hosts, func(domain string) bool { return c.covers(text.Host, domain) }) ||
		slices.ContainsFunc(c.Endings, func(ending string) bool { return strings.HasSuffix(text.Folded, ending) }) ||
		slices.ContainsFunc(c.Contains, within) ||
		c.Pattern != "" && c.pattern().MatchString(text.Folded)
	return belongs && !slices.ContainsFunc(c.Except, within)
}

// MayHold is a quick test on text that has not been folded: whether it has one of Needs.
func (c *Class) MayHold(text string) bool {
	var window uint32
	for i := range len(text) {
		window = window<<8 | uint32(text[i]|' ')
		if bit := windowBit(window); c.endings[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		for _, word := range c.Needs {
			if start := i + 1 - len(word); start >= 0 && text[start]|' ' == word[0]|' ' && strings.EqualFold(text[start:i+1], word) {
				return true
			}
		}
	}
	return false
}

// windowBit hashes the last three bytes of a text to twelve bits.
func windowBit(window uint32) uint32 { return window << 8 * 0x9E3779B1 >> 20 }

// noteEndings prepares MayHold, which is for classes whose Needs have three bytes or more.
func (c *Class) noteEndings() {
	for _, word := range c.Needs {
		var window uint32
		for i := range len(word) {
			window = window<<8 | uint32(word[i]|' ')
		}
		bit := windowBit(window)
		c.endings[bit/64] |= 1 << (bit % 64)
	}
}

func (c *Class) covers(host, domain string) bool {
	return below(host, domain) && (!c.Customers || host != domain && host != "www."+domain && host != "api."+domain)
}

func below(host, domain string) bool {
	rest, found := strings.CutSuffix(host, domain)
	return found && (rest == "" || strings.HasSuffix(rest, "."))
}

// Classify returns the first class that holds the text, among those whose
// names start with prefix, or nil.
func Classify(prefix string, text Text) *Class {
	all := classes()
	first, _ := slices.BinarySearchFunc(all, prefix, compareName)
	for _, class := range all[first:] {
		if !strings.HasPrefix(class.name, prefix) {
			break
		}
		if class.Holds(text) {
			return class
		}
	}
	return nil
}

// ClassNamed returns the class of that name, or nil.
func ClassNamed(name string) *Class {
	if i, found := slices.BinarySearchFunc(classes(), name, compareName); found {
		return classes()[i]
	}
	return nil
}

// ClassesNamed returns the class of that name, or those whose names continue it after a dot.
func ClassesNamed(name string) (named []*Class) {
	for _, class := range classes() {
		if class.name == name || strings.HasPrefix(class.name, name+".") {
			named = append(named, class)
		}
	}
	return named
}

func compareName(class *Class, name string) int { return strings.Compare(class.name, name) }

// classes is sorted by name.
var classes = sync.OnceValue(func() []*Class {
	var named map[string]*Class
	decoder := yaml.NewDecoder(bytes.NewReader(classFiles()))
	decoder.KnownFields(true)
	if err := decoder.Decode(&named); err != nil {
		panic(fmt.Errorf("catalog classes.yaml: %w", err))
	}
	var all []*Class
	for name, class := range named {
		class.name = name
		class.noteEndings()
		class.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(class.Pattern) })
		all = append(all, class)
	}
	slices.SortFunc(all, func(a, b *Class) int { return compareName(a, b.name) })
	return all
})
