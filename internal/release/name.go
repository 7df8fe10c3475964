// Package release holds what ecosystems share of names, versions and hashes. It
// does no I/O.
package release

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/customs/customs/report"
)

// A Naming is how one ecosystem spells names and versions. Every function is required.
type Naming struct {
	// Ecosystem is the name in targets, purls and reports, and Title the one in sentences.
	Ecosystem report.Ecosystem
	Title     string

	// ValidName reports whether a registry could hold the name. Such a name is safe in a URL.
	ValidName func(name string) bool
	// Normalise returns the spelling by which a registry knows a name.
	Normalise func(name string) string
	// IsExact reports whether version names one release, and no range or tag.
	IsExact func(version string) bool
	// Compare orders versions. One that cannot be parsed comes before all that can.
	Compare func(a, b string) int
	// Satisfies reports whether a version is within a range.
	Satisfies func(version, wanted string) bool

	// NameEnds are the characters that can start what follows a name, as @ does in name@1.0.
	NameEnds string
	// Separator, if set, parts a namespace from the rest of a name, in place of a slash.
	Separator string
	// PinOperator comes before a version in a range that allows only that one. It may be empty.
	PinOperator string
	// AliasPrefix, if set, starts a range that names another package to install.
	AliasPrefix string
	// CaseSensitiveVersions says that 1.0.0-RC and 1.0.0-rc are two versions.
	CaseSensitiveVersions bool
}

// Split parts a name from the version or range after it.
func (n *Naming) Split(text string) (name, version string) {
	at := strings.IndexAny(text[min(1, len(text)):], n.NameEnds) + 1
	if at == 0 {
		return text, ""
	}
	name, version = text[:at], text[at:]
	if _, afterExtras, ok := strings.Cut(version, "]"); ok && version[0] == '[' {
		version = afterExtras
	}
	version = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(version), "@"))
	if pinned := strings.TrimLeft(version, "= "); n.IsExact(pinned) {
		version = pinned
	}
	return name, version
}

// Join returns the name that a purl gives in two parts.
func (n *Naming) Join(namespace, rest string) string {
	if namespace == "" {
		return rest
	}
	return namespace + cmp.Or(n.Separator, "/") + rest
}

// SplitAt splits name@rest. A name may itself start with @.
func SplitAt(text string) (name, rest string) {
	if i := strings.Index(text[min(1, len(text)):], "@"); i >= 0 {
		return text[:i+1], text[i+2:]
	}
	return text, ""
}

// Fold returns a name in lower case, with one dash for each run of dashes, underscores and dots within it.
func Fold(name string) string {
	isSeparator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// A Spec is a package as a person names it.
type Spec struct {
	report.Package
	// Registry, URL, FileName and Hashes come from a purl's qualifiers.
	Registry, URL, FileName string
	Hashes                  []string
}

// String returns npm:name@version or the like or, if there is a registry to name, a purl.
func (s Spec) String() string {
	text := strings.TrimSuffix(s.Name+"@"+s.Version, "@")
	if s.Registry == "" {
		return string(s.Ecosystem) + ":" + text
	}
	return "pkg:" + string(s.Ecosystem) + "/" + text + "?repository_url=" + url.QueryEscape(s.Registry)
}
