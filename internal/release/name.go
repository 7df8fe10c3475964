// Package release knows how npm and PyPI spell names, versions and hashes. It
// does no I/O.
package release

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/package-url/packageurl-go"

	"github.com/customs/customs/report"
)

// Normalise returns the spelling by which a registry knows a name. npm tells
// letter case apart; PyPI follows PEP 503.
func Normalise(ecosystem report.Ecosystem, name string) string {
	if ecosystem != report.PyPI {
		return name
	}
	isSeparator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

var namePatterns = sync.OnceValue(func() map[report.Ecosystem]*regexp.Regexp {
	return map[report.Ecosystem]*regexp.Regexp{
		report.NPM:  regexp.MustCompile(`^(@[\w~!*'()-][\w.~!*'()-]*/\.?)?[\w~!*'()-][\w.~!*'()-]*$`),
		report.PyPI: regexp.MustCompile(`^[A-Za-z0-9]([\w.-]*[A-Za-z0-9])?$`),
	}
})

// ValidName reports whether a registry could hold the name. Such a name is safe in a URL.
func ValidName(ecosystem report.Ecosystem, name string) bool {
	pattern := namePatterns()[ecosystem]
	return pattern != nil && pattern.MatchString(name)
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

// IsSpec reports whether text starts like npm:name, pypi:name or a purl.
func IsSpec(text string) bool {
	scheme, _, found := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	return found && (scheme == "pkg" || scheme == string(report.NPM) || scheme == string(report.PyPI))
}

// ParseSpec reads npm:name[@version], pypi:name[@version] or a purl. A PyPI
// name may also be followed by specifiers, as in pypi:name>=2.
func ParseSpec(text string) (Spec, error) {
	var spec Spec
	if !IsSpec(text) {
		return spec, errors.New("it names no package: write npm:NAME@VERSION, pypi:NAME@VERSION or a purl")
	}
	scheme, rest, _ := strings.Cut(text, ":")
	if spec.Ecosystem = report.Ecosystem(strings.ToLower(scheme)); spec.Ecosystem == "pkg" {
		var err error
		if spec, err = parsePurl("pkg:" + rest); err != nil {
			return spec, err
		}
	} else {
		spec.Name, spec.Version = Split(spec.Ecosystem, strings.TrimSpace(rest))
	}
	if !ValidName(spec.Ecosystem, spec.Name) {
		return spec, fmt.Errorf("%q is not a package name: write %s:NAME or %[2]s:NAME@VERSION", spec.Name, spec.Ecosystem)
	}
	return spec, nil
}

// Split parts a name from the version or range after it.
func Split(ecosystem report.Ecosystem, text string) (name, version string) {
	marks := "@"
	if ecosystem != report.NPM {
		marks = "@=<>!~[ "
	}
	at := strings.IndexAny(text[min(1, len(text)):], marks) + 1
	if at == 0 {
		return text, ""
	}
	name, version = text[:at], text[at:]
	if _, afterExtras, ok := strings.Cut(version, "]"); ok && version[0] == '[' {
		version = afterExtras
	}
	version = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(version), "@"))
	if pinned := strings.TrimLeft(version, "= "); IsExact(ecosystem, pinned) {
		version = pinned
	}
	return name, version
}

func parsePurl(text string) (Spec, error) {
	// The @ of a scope is often left unescaped.
	purl, err := packageurl.FromString(strings.Replace(text, "/@", "/%40", 1))
	if err != nil {
		return Spec{}, fmt.Errorf("it is not a valid purl (%w): write pkg:npm/NAME@VERSION or pkg:pypi/NAME@VERSION", err)
	}
	qualifiers := purl.Qualifiers.Map()
	spec := Spec{
		Package:  report.Package{Ecosystem: report.Ecosystem(purl.Type), Name: purl.Name, Version: purl.Version},
		Registry: qualifiers["repository_url"], URL: qualifiers["download_url"], FileName: qualifiers["file_name"],
		Hashes: strings.FieldsFunc(qualifiers["checksum"], func(r rune) bool { return r == ',' }),
	}
	if spec.Ecosystem != report.NPM && spec.Ecosystem != report.PyPI {
		return Spec{}, fmt.Errorf("customs judges npm and pypi packages, not %s", purl.Type)
	}
	if purl.Namespace != "" {
		spec.Name = purl.Namespace + "/" + purl.Name
	}
	if spec.Registry != "" && !strings.Contains(spec.Registry, "://") {
		spec.Registry = "https://" + spec.Registry
	}
	return spec, nil
}
