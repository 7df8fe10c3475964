package ecosystems

import (
	"fmt"
	"slices"
	"strings"

	"github.com/package-url/packageurl-go"

	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// IsSpec reports whether text starts like npm:name, pypi:name or a purl.
func IsSpec(text string) bool {
	scheme, _, found := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	return found && (scheme == "pkg" || slices.Contains(Names(), scheme))
}

// ParseSpec reads npm:name[@version], pypi:name[@version] or a purl. A PyPI
// name may also be followed by specifiers, as in pypi:name>=2.
func ParseSpec(text string) (release.Spec, error) {
	var spec release.Spec
	if !IsSpec(text) {
		return spec, fmt.Errorf("it names no package: write %s or a purl", Each("%s:NAME@VERSION", ", "))
	}
	scheme, rest, _ := strings.Cut(text, ":")
	if spec.Ecosystem = report.Ecosystem(strings.ToLower(scheme)); spec.Ecosystem == "pkg" {
		var err error
		if spec, err = parsePurl("pkg:" + rest); err != nil {
			return spec, err
		}
	} else {
		spec.Name, spec.Version = Naming(spec.Ecosystem).Split(strings.TrimSpace(rest))
	}
	if !Naming(spec.Ecosystem).ValidName(spec.Name) {
		return spec, fmt.Errorf("%q is not a package name: write %s:NAME or %[2]s:NAME@VERSION", spec.Name, spec.Ecosystem)
	}
	return spec, nil
}

func parsePurl(text string) (release.Spec, error) {
	// The @ of a scope is often left unescaped.
	purl, err := packageurl.FromString(strings.Replace(text, "/@", "/%40", 1))
	if err != nil {
		return release.Spec{}, fmt.Errorf("it is not a valid purl (%w): write %s", err, Each("pkg:%s/NAME@VERSION", " or "))
	}
	qualifiers := purl.Qualifiers.Map()
	spec := release.Spec{
		Package:  report.Package{Ecosystem: report.Ecosystem(purl.Type), Name: purl.Name, Version: purl.Version},
		Registry: qualifiers["repository_url"], URL: qualifiers["download_url"], FileName: qualifiers["file_name"],
		Hashes: strings.FieldsFunc(qualifiers["checksum"], func(r rune) bool { return r == ',' }),
	}
	if _, err := Named(spec.Ecosystem); err != nil {
		return release.Spec{}, err
	}
	if purl.Namespace != "" {
		spec.Name = purl.Namespace + "/" + purl.Name
	}
	if spec.Registry != "" && !strings.Contains(spec.Registry, "://") {
		spec.Registry = "https://" + spec.Registry
	}
	return spec, nil
}
