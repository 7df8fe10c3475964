package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// A Denial keeps packages out, whatever their verdict. No exception lifts one.
type Denial struct {
	// Package is a pattern, as ParsePattern returns it. An archive with one of the SHA256 is denied too.
	Package report.Package
	SHA256  []string
	Reason  string
	// File and Line say where it is written. Line is 0 for an analyst's decision.
	File string
	Line int
}

// ParsePattern reads NAME, NAME@VERSION or PREFIX*, with or without an ecosystem before it, or a package URL.
func ParsePattern(text string) (p report.Package, err error) {
	text = strings.TrimSpace(text)
	if spec, err := ecosystems.ParseAnySpec(text); err == nil && ecosystems.IsListedOnly(spec.Ecosystem) {
		if spec.Version == "*" {
			spec.Version = ""
		}
		return spec.Package, nil
	} else if err == nil && !strings.HasSuffix(text, "*") {
		p = spec.Package
	} else {
		rest := text
		if ecosystem, name, _ := strings.Cut(text, ":"); slices.Contains(ecosystems.Names(), strings.ToLower(ecosystem)) {
			p.Ecosystem, rest = report.Ecosystem(strings.ToLower(ecosystem)), name
		}
		p.Name, p.Version = ecosystems.Split(rest)
	}
	if p.Version == "*" {
		p.Version = ""
	}
	example := p.Name
	if prefix, isPattern := strings.CutSuffix(p.Name, "*"); isPattern {
		example = prefix + "x"
	}
	if ecosystems.FindNaming(func(n *release.Naming) bool { return n.ValidName(example) }) == nil || p.Version != "" && !strings.ContainsAny(p.Version, "0123456789") {
		return p, fmt.Errorf("%q names no package: write NAME, NAME@VERSION or PREFIX*, with or without %s before it", text, ecosystems.Each("%s:", " or "))
	}
	return p, nil
}

func (c *Config) addDenial(item *document.Node) error {
	d, text := Denial{File: c.Path, Line: item.Line, Reason: item.Text("reason")}, cmp.Or(item.Text("package"), item.Text())
	for _, entry := range item.All() {
		if keys := []string{"package", "reason"}; !slices.Contains(keys, entry.Key) {
			return c.unknownKey(entry, keys)
		}
	}
	var err error
	if d.Package, err = ParsePattern(text); err != nil {
		return c.errorAt(item, "deny: "+err.Error())
	}
	c.Denials = append(c.Denials, d)
	return nil
}

// DenialOf says in a sentence why a package, or one of its archives, is denied. It is empty if it is not.
func (c *Config) DenialOf(p report.Package, archives ...report.Artifact) string {
	for _, d := range c.Denials {
		if !d.covers(p) && !slices.ContainsFunc(archives, func(a report.Artifact) bool { return slices.Contains(d.SHA256, a.SHA256) }) {
			continue
		}
		place := d.File
		if d.Line > 0 {
			place = fmt.Sprintf("%s:%d", d.File, d.Line)
		}
		return strings.TrimSuffix("by "+place+": "+d.Reason, ": ")
	}
	return ""
}

// covers takes a version that is not known for a denied one.
func (d *Denial) covers(p report.Package) bool {
	if d.Package.Name == "" || p.Name == "" || d.Package.Ecosystem != p.Ecosystem && (d.Package.Ecosystem != "" || ecosystems.IsListedOnly(p.Ecosystem)) {
		return false
	}
	naming := ecosystems.Naming(p.Ecosystem)
	name, wanted := strings.ToLower(naming.Normalise(p.Name)), d.Package.Version
	denied := strings.ToLower(naming.Normalise(d.Package.Name))
	prefix, isPattern := strings.CutSuffix(denied, "*")
	switch {
	case name != denied && (!isPattern || !strings.HasPrefix(name, prefix)):
		return false
	case wanted == "" || !naming.IsExact(p.Version):
		return true
	case naming.IsExact(wanted):
		return naming.Compare(p.Version, wanted) == 0 || naming.Satisfies(p.Version, wanted)
	}
	// An installer's range passes over prereleases, and a denial must not.
	stable, _, _ := strings.Cut(p.Version, "-")
	return naming.Satisfies(p.Version, wanted) || naming.Satisfies(stable, wanted)
}
