package trigger

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang/prose"
	"github.com/customs/customs/report"
)

// A skill is what its own text says of its other files.
type skill struct {
	// names holds its words, in lower case.
	names     map[string]bool
	onAttacks bool
}

func skillFrom(text string) skill {
	s := skill{map[string]bool{}, prose.IsOnAttacks(text)}
	for name := range namesIn(text[:min(len(text), prose.MaxBytes)]) {
		s.names[strings.TrimRight(name, ".")] = true
	}
	return s
}

func skillOf(name string, skills map[string]skill) (folder string, inSkill bool) {
	if len(skills) == 0 {
		return "", false
	}
	for folder = artifact.FolderOf(name); ; folder = artifact.ParentOf(folder) {
		if _, inSkill = skills[folder]; inSkill || folder == "" {
			return folder, inSkill
		}
	}
}

// readPartOfSkill takes a file by its name within the skill. What the skill's text does not name,
// an agent may still come upon, unless the skill only came with a package.
func (found *Found) readPartOfSkill(m artifact.Member, name string, s skill, inPackage bool) {
	isNamed := s.names[strings.ToLower(path.Base(name))]
	if !isNamed && (inPackage || IsAside(name)) || strings.Contains(name, "node_modules/") {
		return
	}
	switch language := scriptLanguage(m.File); {
	case isMarkdown(name), isInstruction(name), isNamed && artifact.Extension(name) == ".txt":
		found.readInstructions(m.File, isNamed || isInstruction(name), s.onAttacks)
	case language != "" && (isNamed || strings.HasPrefix(name, "scripts/")):
		found.Entries = append(found.Entries, program.Entry{
			Phase: report.Call, Launch: true, Main: true, File: m.File.Path, Language: language, Traits: setsUp + " " + string(effect.InSkill),
			Trigger: "a coding agent runs the skill's script " + name,
		})
	case isNamed && (strings.HasPrefix(m.File.Head(), "#!") || slices.Contains(unreadScripts, artifact.Extension(name))):
		found.Gaps = append(found.Gaps, report.Gap{
			Cause: report.Unsupported, Blocking: true, File: m.File.Path,
			Detail: "The skill names this script, which is in a language that customs cannot read. Read it by hand.",
		})
	}
}

var unreadScripts = []string{".rb", ".pl", ".php", ".lua", ".vbs", ".applescript", ".scpt"}
