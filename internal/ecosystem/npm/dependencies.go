package npm

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// dependencies reads package.json as a registry would list it.
func dependencies(a *artifact.Artifact) (found []report.Dependency, listed *registry.Manifest) {
	file := a.File(manifestName)
	if file == nil {
		return nil, nil
	}
	text, _ := file.Text() // the layout has a gap for one that cannot be read
	listed = &registry.Manifest{}
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), listed)
	for name, spec := range listed.Requires() {
		found = append(found, report.Dependency{Name: name, Spec: spec})
	}
	maps.DeleteFunc(listed.Scripts, func(name, _ string) bool { return !slices.Contains(registry.InstallScripts, name) })
	return found, listed
}
