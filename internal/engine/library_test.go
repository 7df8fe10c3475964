package engine

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/world"
	"github.com/customs/customs/internal/lang/languages"
)

// Loading skips these checks to start quickly, so a misspelt field or model would go unseen.
func TestLibrariesHaveOnlyKnownFieldsAndModels(t *testing.T) {
	e := New(languages.All, Options{})
	for _, library := range e.libraries {
		library.Root()
		var rows map[string]catalog.Behaviour
		decoder := yaml.NewDecoder(strings.NewReader(library.Source()))
		decoder.KnownFields(true)
		if err := decoder.Decode(&rows); err != nil {
			t.Error(err)
		}
		for names, row := range rows {
			if row.Model != "" && e.setup.Models[row.Model] == nil {
				t.Errorf("%s: there is no model %q", names, row.Model)
			}
			if row.Runs != "" && e.languages[row.Runs] == nil {
				t.Errorf("%s: there is no language %q", names, row.Runs)
			}
			for _, trait := range row.Traits {
				if !slices.Contains(effect.Traits(), effect.Trait(trait)) {
					t.Errorf("%s: no rule can ask for the trait %q", names, trait)
				}
			}
		}
	}
}

func TestNoTwoModelsShareAName(t *testing.T) {
	count := len(builtin.Models()) + len(world.Models())
	for _, language := range languages.All {
		count += len(language.Models)
	}
	if merged := len(New(languages.All, Options{}).setup.Models); merged != count {
		t.Errorf("%d models have only %d names", count, merged)
	}
}
