package trigger

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/report"
)

// triggersOf returns those that read a file of a project, in which any folder may be opened.
func triggersOf(name string) []Trigger {
	if !mayBeSettings(name) {
		return nil
	}
	names := namesFrom(name, func(string) bool { return true })
	all := slices.DeleteFunc(All(), func(t Trigger) bool { return !t.hasAny(names) })
	if IsAction(name) {
		all = append(all, compositeSteps(""))
	}
	return all
}

// IsSettings reports whether a tool would take commands from a project's file of that name.
func IsSettings(name string) bool { return len(triggersOf(name)) > 0 }

// CommandsOf returns the shell code in such a file. If part of it could not be read, unread says why.
func CommandsOf(name, text string) (commands []Command, unread string) {
	for _, t := range triggersOf(name) {
		if t.Read == nil {
			commands = append(commands, Command{text, ir.Span{End: uint32(len(text))}})
			continue
		}
		more, why := t.Read(text)
		if commands = append(commands, more...); why != "" {
			unread = why
		}
	}
	return commands, unread
}

// A Use is an Action or a shared workflow from another repository.
type Use struct {
	// Package has the tag, branch or commit as its version.
	report.Package
	// Tag is the one that a comment gives beside a commit, or "".
	Tag  string
	Line int
}

var (
	usesValue  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+/[\w.-]+)(?:/[^@]*)?@(\S+)$`) })
	tagComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`@[0-9a-f]{40}["']?\s+#\s*(?:tag=|pin@)?(v?\d[\w.-]*)\s*$`)
	})
)

// UsesOf returns what a workflow or a composite Action uses, with no ecosystem set.
func UsesOf(name, text string) (uses []Use) {
	if !IsAction(name) && path.Base(path.Dir(name)) != "workflows" || len(text) > maxSettingsBytes {
		return nil
	}
	roots, _ := document.ParseYAML(text) // CommandsOf reports a file that is not YAML
	lines := linesOf(text)
	for _, root := range roots {
		steps := slices.Clone(root.Items("runs", "steps"))
		for _, job := range root.Members("jobs") {
			steps = append(append(steps, job), job.Items("steps")...)
		}
		for _, step := range steps {
			parts := usesValue().FindStringSubmatch(strings.TrimSpace(step.Text("uses")))
			if parts == nil {
				continue
			}
			use, at := Use{Package: report.Package{Name: parts[1], Version: parts[2]}, Line: step.Get("uses").Line}, lines.spanOf(step.Get("uses"))
			if comment := tagComment().FindStringSubmatch(text[at.Start:at.End]); comment != nil {
				use.Tag = comment[1]
			}
			uses = append(uses, use)
		}
	}
	return uses
}
