package ecosystems

import (
	"cmp"
	"slices"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/trigger"
	"github.com/customs/customs/report"
)

// LayoutOf returns what an artifact runs and when. The ecosystem that installed
// or fetched it has the first say, and otherwise its content decides.
func LayoutOf(a *artifact.Artifact) *ecosystem.Layout {
	layout := ownLayout(a)
	layout.Add(trigger.In(a, append(layout.Folders, "")))
	return layout
}

func ownLayout(a *artifact.Artifact) *ecosystem.Layout {
	if name := cmp.Or(a.InstalledAs, a.FetchedBy); name != "" {
		e, err := Named(name)
		switch {
		case err != nil:
			return unsupported(err.Error())
		case a.InstalledAs != "" && e.Layouts.ReadInstalled != nil:
			return e.Layouts.ReadInstalled(a)
		case a.InstalledAs != "", e.Layouts.Installable != nil && e.Layouts.Installable(a):
			return e.Layouts.Read(a)
		}
	}
	for turn := ecosystem.Early; turn <= ecosystem.Late; turn++ {
		for _, e := range All {
			if e.Layouts.Turn == turn && e.Layouts.Recognises(a) {
				return withInstallScripts(e, a)
			}
		}
	}
	if len(a.Packages) > 0 || a.IsImage || slices.ContainsFunc(a.Gaps, func(gap report.Gap) bool { return gap.Blocking }) {
		return &ecosystem.Layout{}
	}
	return unsupported("It holds no package and no source that customs can read. Name a package's archive, its folder or a source file.")
}

// BuildLayouts returns those of the ecosystem whose builds are named like a file, or nil.
func BuildLayouts(name string) *ecosystem.Layouts {
	for _, e := range All {
		if e.Layouts.IsBuild != nil && e.Layouts.IsBuild(name) {
			return &e.Layouts
		}
	}
	return nil
}

// withInstallScripts adds what other ecosystems' installers would run, as nothing
// but the user's choice of installer says whose the artifact is.
func withInstallScripts(own *ecosystem.Ecosystem, a *artifact.Artifact) *ecosystem.Layout {
	layout := own.Layouts.Read(a)
	for _, other := range All {
		if other != own && other.Layouts.InstallScripts != nil {
			layout.Add(trigger.Found{Entries: other.Layouts.InstallScripts(a)})
		}
	}
	return layout
}

func unsupported(detail string) *ecosystem.Layout {
	return &ecosystem.Layout{Gaps: []report.Gap{{Cause: report.Unsupported, Blocking: true, Detail: detail}}}
}
