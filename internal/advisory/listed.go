package advisory

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
)

// readListedEcosystem drops a first word such as "cargo" or "Go" that says whose package follows.
// Elsewhere such a word is too likely to be prose, or a package, to narrow a record by.
func (l *lineReader) readListedEcosystem(words []string) []string {
	if len(words) < 2 {
		return words
	}
	naming := ecosystems.ListedAs(strings.TrimRight(words[0], ":"))
	if name, _ := ecosystems.SplitListed(words[1]); naming == nil || !naming.ValidName(name) || isVersion(strings.TrimPrefix(name, "v")) {
		return words
	}
	l.ecosystem = naming.Ecosystem
	return words[1:]
}

// readListed reads a name in the spelling of an ecosystem whose code is not read: with
// that ecosystem before it, as a purl, or as a path or GROUP:ARTIFACT.
func (l *lineReader) readListed(word string, first bool) bool {
	name, version := ecosystems.SplitListed(word)
	fits := func(e *ecosystem.Ecosystem) bool { return e.Naming.ValidName(name) }
	if spec, err := ecosystems.ParseAnySpec(word); err == nil && ecosystems.IsListedOnly(spec.Ecosystem) {
		l.open, l.everything, version = Record{Ecosystem: spec.Ecosystem, Name: spec.Name}, spec.Version == "", spec.Version
	} else if !ecosystems.IsSpec(word) && (first || version != "") && l.isCompound(name) && slices.ContainsFunc(ecosystems.Listed, fits) {
		l.open.Name = name
	} else {
		return false
	}
	l.stray = l.stray || version != "" && !l.readVersion(version)
	return true
}

// isCompound tells such a name from a label and its value, as in name:demo.
func (l *lineReader) isCompound(name string) bool {
	namespace, _, hasColon := strings.Cut(name, ":")
	return strings.Contains(name, "/") || hasColon && (strings.Contains(namespace, ".") || ecosystems.IsListedOnly(l.ecosystem))
}

// takesVersion reports whether the open record is of an ecosystem with versions such as 1.0.Final.
func (l *lineReader) takesVersion(version string) bool {
	return slices.ContainsFunc(ecosystems.Listed, func(e *ecosystem.Ecosystem) bool {
		isOwn := e.Name() == l.open.Ecosystem || e.Name() == l.ecosystem || l.isCompound(l.open.Name) && e.Naming.ValidName(l.open.Name)
		return isOwn && e.Naming.IsExact(version)
	})
}
