package ecosystems

import (
	"fmt"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/cargo"
	"github.com/customs/customs/internal/ecosystem/composer"
	"github.com/customs/customs/internal/ecosystem/gem"
	"github.com/customs/customs/internal/ecosystem/golang"
	"github.com/customs/customs/internal/ecosystem/maven"
	"github.com/customs/customs/internal/ecosystem/nuget"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// Listed are the ecosystems whose lockfiles are read and looked up in lists of malware, but not their code. None is in All.
var Listed = []*ecosystem.Ecosystem{
	golang.Ecosystem,
	cargo.Ecosystem,
	gem.Ecosystem,
	maven.Ecosystem,
	nuget.Ecosystem,
	composer.Ecosystem,
}

// WithListed returns All and then Listed.
func WithListed() []*ecosystem.Ecosystem { return slices.Concat(All, Listed) }

// ListedAs returns the one of Listed that a word names, as purls, sentences or OSV do, or nil.
func ListedAs(word string) *release.Naming {
	for _, e := range Listed {
		if slices.ContainsFunc([]string{string(e.Name()), e.Naming.Title, e.OSVName}, func(name string) bool { return strings.EqualFold(name, word) }) {
			return e.Naming
		}
	}
	return nil
}

// IsListedOnly reports whether an ecosystem is one of Listed.
func IsListedOnly(name report.Ecosystem) bool { return ListedAs(string(name)) != nil }

// ParseAnySpec is ParseSpec for the places that may also name a package of Listed.
func ParseAnySpec(text string) (spec release.Spec, err error) {
	scheme, rest, _ := strings.Cut(text, ":")
	naming := ListedAs(scheme)
	if naming != nil {
		spec.Name, spec.Version = SplitListed(strings.TrimSpace(rest))
	} else if purl, err := packageurl.FromString(text); err == nil && IsListedOnly(report.Ecosystem(purl.Type)) {
		naming = ListedAs(purl.Type)
		spec.Name, spec.Version = naming.Join(purl.Namespace, purl.Name), purl.Version
	} else {
		return ParseSpec(text)
	}
	if spec.Ecosystem = naming.Ecosystem; !naming.ValidName(spec.Name) {
		err = fmt.Errorf("%q is not the name of a %s package", spec.Name, naming.Title)
	}
	return spec, err
}

// SplitListed parts NAME@VERSION or NAME:VERSION. It also takes a build tool's GROUP:ARTIFACT:TYPE:VERSION:SCOPE.
func SplitListed(text string) (name, version string) {
	if name, version, found := strings.Cut(text, "@"); found {
		return name, version
	}
	parts := strings.Split(text, ":")
	for i := 1; i < len(parts); i++ {
		if parts[i] == "*" || len(release.Numbers(parts[i])) > 0 {
			return strings.Join(parts[:min(i, 2)], ":"), parts[i]
		}
	}
	return text, ""
}
