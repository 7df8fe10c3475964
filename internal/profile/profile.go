// Package profile describes a package in terms that hold from one version to
// the next, and compares versions by them.
package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// Of returns the profile of an analysed package, or nil if it would be empty.
// The manifest is nil unless its ecosystem's registry lists one.
func Of(a *artifact.Artifact, layout *ecosystem.Layout, effects []*effect.Effect) (*report.Profile, *registry.Manifest) {
	p := &report.Profile{EntryPoints: entryPoints(layout.Entries), Addresses: addresses(effects)}
	var manifest *registry.Manifest
	if e, err := ecosystems.Named(layout.Package.Ecosystem); err == nil && e.Layouts.Dependencies != nil {
		p.Dependencies, manifest = e.Layouts.Dependencies(a)
	}
	return Join(p), manifest
}

// Join returns the union of profiles, or nil if it is empty.
func Join(profiles ...*report.Profile) *report.Profile {
	var all report.Profile
	seen := map[report.EntryPoint]bool{}
	for _, p := range profiles {
		if p == nil {
			continue
		}
		for _, entry := range p.EntryPoints {
			if key := entryKey(entry); !seen[key] {
				seen[key] = true
				all.EntryPoints = append(all.EntryPoints, entry)
			}
		}
		all.Dependencies = append(all.Dependencies, p.Dependencies...)
		all.Addresses = append(all.Addresses, p.Addresses...)
	}
	if len(all.EntryPoints)+len(all.Dependencies)+len(all.Addresses) == 0 {
		return nil
	}
	slices.Sort(all.Addresses)
	slices.SortFunc(all.Dependencies, func(a, b report.Dependency) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Spec, b.Spec))
	})
	all.Addresses, all.Dependencies = slices.Compact(all.Addresses), slices.Compact(all.Dependencies)
	return &all
}

// entryKey leaves out the file that declares code, whose name may hold the version.
func entryKey(entry report.EntryPoint) report.EntryPoint {
	if entry.Code != "" {
		entry.File = ""
	}
	return entry
}

func entryPoints(entries []program.Entry) (found []report.EntryPoint) {
	for _, entry := range entries {
		code := cmp.Or(entry.Code, strings.TrimSuffix(entry.Module+":"+entry.Function, ":"))
		isHook, isCommand := entry.Phase.Before(report.Import), code != "" || entry.Main
		if isHook || isCommand && entry.Phase != report.Unreached {
			found = append(found, report.EntryPoint{Phase: entry.Phase, File: entry.File, Trigger: entry.Trigger, Code: code})
		}
	}
	return found
}

func addresses(effects []*effect.Effect) (hosts []string) {
	for _, e := range effects {
		isContact := e.Operation == catalog.NetSend || e.Operation == catalog.NetConnect || e.Operation == catalog.DependencyURL
		if !isContact || e.Phase == report.Unreached {
			continue
		}
		if host := catalog.NewText(e.Target.Text).Host; host != "" {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
