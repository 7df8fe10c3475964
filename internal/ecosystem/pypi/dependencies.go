package pypi

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem/pypi/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// dependencies reads a distribution's core metadata, leaving out what only an extra asks for.
func dependencies(a *artifact.Artifact) (found []report.Dependency, _ *registry.Manifest) {
	for _, file := range a.Files {
		folder, base := path.Split(file.Path)
		isBuilt := base == "METADATA" && strings.HasSuffix(folder, ".dist-info/") && strings.Count(folder, "/") == 1
		if !isBuilt && file.Path != "PKG-INFO" {
			continue
		}
		text, _ := file.Text()
		for line := range strings.Lines(text) {
			if strings.TrimRight(line, "\r\n") == "" {
				break
			}
			key, value, _ := strings.Cut(line, ":")
			requirement, marker, _ := strings.Cut(strings.TrimSpace(value), ";")
			if !strings.EqualFold(key, "Requires-Dist") || strings.Contains(marker, "extra") && !strings.Contains(marker, " or ") {
				continue
			}
			end := strings.IndexAny(requirement+" ", " ([<>=!~@")
			found = append(found, report.Dependency{Name: naming.Normalise(requirement[:end]), Spec: strings.Trim(requirement[end:], " ()@")})
		}
	}
	return found, nil
}
