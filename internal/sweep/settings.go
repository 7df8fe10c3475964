package sweep

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/trigger"
)

// A sieve spares the triggers' patterns nearly every file of a machine.
type sieve struct {
	// names are those that a pattern ends in, and folders those that start one which ends in a wildcard.
	names, folders map[string]bool
	// wildcards are the patterns that have neither.
	wildcards []string
}

var settingsSieve = sync.OnceValue(func() sieve {
	s := sieve{names: map[string]bool{}, folders: map[string]bool{}}
	for _, t := range trigger.All() {
		for _, pattern := range t.Files {
			switch folder, name := path.Split(pattern); {
			case !strings.Contains(name, "*"):
				s.names[name] = true
			case folder != "":
				top, _, _ := strings.Cut(folder, "/")
				s.folders[top] = true
			default:
				s.wildcards = append(s.wildcards, name)
			}
		}
	}
	return s
})

// isSettings reports whether a tool would take commands from a file of a folder.
func isSettings(v *visit, name string) bool {
	s, lower := settingsSieve(), strings.ToLower(name)
	fits := func(pattern string) bool {
		return strings.HasPrefix(lower, pattern[:strings.IndexByte(pattern, '*')]) && strings.HasSuffix(lower, pattern[strings.LastIndexByte(pattern, '*')+1:])
	}
	return (s.names[lower] || s.folders[strings.ToLower(v.Name)] || s.folders[strings.ToLower(v.Parent)] || slices.ContainsFunc(s.wildcards, fits)) && trigger.IsSettings(v.Join(name))
}

// givesCommands is false for settings that start nothing, as most of an editor's do.
func givesCommands(file string) bool {
	text, err := project.ReadText(project.Disk, file)
	commands, unread := trigger.CommandsOf(file, text)
	return err != nil || commands != nil || unread != ""
}
