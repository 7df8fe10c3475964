// Package maven lists the artifacts that a Gradle lockfile or a Maven project names.
package maven

import (
	"path"
	"strings"

	"deps.dev/util/semver"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ondisk"
	"github.com/customs/customs/internal/project"
)

// Ecosystem describes the artifacts of Maven repositories, named as GROUP:ARTIFACT.
var Ecosystem = ecosystem.Listed{
	Name: "maven", Title: "Maven", OSVName: "Maven", NamePattern: `[\w.-]+:[\w.-]*[A-Za-z][\w.-]*`, Separator: ":", Versions: semver.Maven,
	NameEndings: []string{".lockfile", "pom.xml"},
	Cache: &ondisk.Cache{
		Top: "/.m2/repository", Title: "Maven's cache", Pattern: `^(.+/[^/]+)/([^/]+)/[^/]+\.[ajw]ar$`,
		Name: func(folder string) string {
			return strings.ReplaceAll(path.Dir(folder), "/", ".") + ":" + path.Base(folder)
		},
	},
	Formats: func() []*project.Format {
		return []*project.Format{
			project.NewFormat(`([^/]+-)?gradle\.lockfile|dependency-locks/[^/]+\.lockfile`, `^# This is a Gradle generated file`, project.Lockfile, readGradleLock),
			project.NewFormat(`pom\.xml`, `<modelVersion>`, project.List, readPOM),
		}
	},
}.Ecosystem()

// readGradleLock reads lines of GROUP:ARTIFACT:VERSION=CONFIGURATIONS. Old files have no configurations.
func readGradleLock(s *project.Source) error {
	if strings.TrimSpace(s.Text) == "" {
		return project.Missing("content")
	}
	for i, line := range strings.Split(s.Text, "\n") {
		coordinates, _, _ := strings.Cut(strings.TrimSpace(line), "=")
		switch parts := strings.Split(strings.TrimSpace(coordinates), ":"); {
		case strings.TrimSpace(line) == "", strings.HasPrefix(coordinates, "#"), parts[0] == "empty" && len(parts) == 1:
		case len(parts) == 3:
			s.AddPinned("", parts[0]+":"+parts[1], parts[2], i+1)
		default:
			s.AddProblem(i+1, line, project.NotUnderstood)
		}
	}
	return nil
}
