// Package ecosystems lists the ecosystems, and answers what takes a look at them all.
package ecosystems

import (
	"fmt"
	"strings"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/action"
	"github.com/customs/customs/internal/ecosystem/npm"
	"github.com/customs/customs/internal/ecosystem/pypi"
	"github.com/customs/customs/internal/ecosystem/repository"
	"github.com/customs/customs/internal/ecosystem/skill"
	"github.com/customs/customs/internal/ecosystem/vscode"
	"github.com/customs/customs/report"
)

// All are the ecosystems, in the order in which they are offered an artifact and named in messages.
var All = []*ecosystem.Ecosystem{
	npm.Ecosystem,
	pypi.Ecosystem,
	vscode.Ecosystem,
	action.Ecosystem,
	skill.Ecosystem,
	repository.Ecosystem,
}

// Named returns the ecosystem of that name.
func Named(name report.Ecosystem) (*ecosystem.Ecosystem, error) {
	for _, e := range All {
		if e.Name() == name {
			return e, nil
		}
	}
	return nil, fmt.Errorf("customs judges %s packages, not %s", Each("%s", " and "), name)
}

// Names returns the name of each.
func Names() (names []string) {
	for _, e := range All {
		names = append(names, string(e.Name()))
	}
	return names
}

// Each fills in format with the name of each that has a registry of packages, and joins the results.
func Each(format, separator string) string {
	var names []string
	for _, e := range All {
		if e.Gate != nil {
			names = append(names, fmt.Sprintf(format, e.Name()))
		}
	}
	return strings.Join(names, separator)
}

// parts returns one optional part of each ecosystem that has it.
func parts[T any](of func(*ecosystem.Ecosystem) *T) (found []*T) {
	for _, e := range All {
		if part := of(e); part != nil {
			found = append(found, part)
		}
	}
	return found
}
