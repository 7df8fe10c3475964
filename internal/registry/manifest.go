package registry

import (
	"encoding/json"
	"maps"
)

// A Manifest is the part of a package.json that makes npm fetch or run something.
type Manifest struct {
	Name, Version                                                 string
	Scripts, Dependencies, OptionalDependencies, PeerDependencies Strings `json:",omitempty"`
	// HasInstallScript stands for Scripts in a listing that leaves them out.
	HasInstallScript bool `json:",omitempty"`
}

// InstallScripts are those that npm runs for a package from a registry.
var InstallScripts = []string{"preinstall", "install", "postinstall"}

// Requires returns the range of each package that npm installs along with this one.
func (m *Manifest) Requires() Strings {
	all := Strings{}
	for _, group := range []Strings{m.PeerDependencies, m.Dependencies, m.OptionalDependencies} {
		maps.Copy(all, group)
	}
	return all
}

// Strings is a JSON object's string members. Old packages hold anything in
// these places, and npm overlooks it.
type Strings map[string]string

// UnmarshalJSON never fails.
func (s *Strings) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*map[string]string)(s))
	return nil
}
