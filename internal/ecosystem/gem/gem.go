// Package gem lists the gems in Bundler's lockfile.
package gem

import (
	"slices"
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// Ecosystem describes Ruby's gems.
var Ecosystem = ecosystem.Listed{
	Name: "gem", Title: "RubyGems", OSVName: "RubyGems", NamePattern: `[\w.-]*[A-Za-z][\w.-]*`, Versions: semver.RubyGems,
	NameEndings: []string{".lock", ".locked"},
	Formats: func() []*project.Format {
		return []*project.Format{project.NewFormat(`([^/]+\.)?gemfile([-_.][^/]+)?\.lock|gems\.locked`, `^  specs:\s*$`, project.Lockfile, readLock)}
	},
}.Ecosystem()

var (
	sources       = []string{"GEM", "GIT", "PATH", "PLUGIN SOURCE"}
	otherSections = []string{"PLATFORMS", "DEPENDENCIES", "CHECKSUMS", "RUBY VERSION", "BUNDLED WITH"}
)

// A lock reads a lockfile line by line. As for Bundler, the indent says what a line is.
type lock struct {
	*project.Source
	section, remote string
	top, last       *project.Node
	seen            []string
}

func readLock(s *project.Source) error {
	l := &lock{Source: s, top: s.AddWorkspace("", ".")}
	for i, line := range strings.Split(s.Text, "\n") {
		if text := strings.TrimSpace(line); text != "" && text[0] != '#' {
			l.read(text, len(line)-len(strings.TrimLeft(line, " ")), i+1)
		}
	}
	// It follows the gems, so a file that was cut short among them lacks it.
	if !slices.Contains(l.seen, "DEPENDENCIES") {
		return project.Missing("DEPENDENCIES section")
	}
	return nil
}

func (l *lock) read(text string, indent, line int) {
	name, rest, _ := strings.Cut(text, " ")
	within, checksums, isClosed := strings.Cut(strings.TrimPrefix(rest, "("), ")")
	// A platform follows the first dash, as no gem's version has one.
	version, _, _ := strings.Cut(within, "-")
	switch isSource := slices.Contains(sources, l.section); {
	case indent == 0:
		l.section, l.last, l.seen = text, nil, append(l.seen, text)
		if !slices.Contains(sources, text) && !slices.Contains(otherSections, text) {
			l.Problems = append(l.Problems, project.NewProblem(report.Unsupported, l.Path, line,
				"this section is not among those known, so gems may be missing: have Bundler write the lockfile again, or update customs"))
		}
	case l.section == "DEPENDENCIES":
		l.top.Needs = append(l.top.Needs, strings.TrimSuffix(name, "!"))
	case l.section == "CHECKSUMS":
		if n := l.ByKey[name]; n != nil && n.Package != nil && n.Package.Version == version {
			n.Package.AddHashes(strings.Split(strings.ReplaceAll(strings.TrimSpace(checksums), "=", ":"), ",")...)
		}
	case !isSource:
	case indent == 2 && strings.HasSuffix(name, ":"):
		if name == "remote:" {
			l.remote = rest
		}
	case indent == 4 && isClosed:
		l.addGem(name, version, line)
	case indent == 6 && l.last != nil:
		l.last.Needs = append(l.last.Needs, name)
	default:
		l.AddProblem(line, text, project.NotUnderstood)
	}
}

func (l *lock) addGem(name, version string, line int) {
	switch known := l.ByKey[name]; {
	case known != nil && known.Package != nil && known.Package.Version == version: // for another platform
		l.last = known
	case l.section == "PATH":
		l.last = l.Add(name, nil)
	default:
		if l.last = l.AddPinned(name, name, version, line); l.section != "GEM" && l.last.Package != nil {
			l.last.Package.Origin, l.last.Package.Location = project.Repository, l.remote
		}
	}
}
