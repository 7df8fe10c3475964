package guard

import (
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/guard/journal"
	"github.com/customs/customs/report"
)

// log adds the command to the journal. An install does not fail for want of that.
func (s *session) log(o *Outcome) {
	if s.StateDir == "" || len(o.Reports)+len(s.strays) == 0 {
		return
	}
	entry := journal.Entry{Time: time.Now().UTC(), Folder: s.Folder, Command: strings.Join(append([]string{s.Name}, s.Parsed.Verb...), " ")}
	for _, r := range o.Reports {
		if slices.Contains(o.Blocked, r) {
			entry.Blocked = append(entry.Blocked, journal.PackageOf(r))
		} else if s.started || s.gates.host != "" { // what a gate delivers can be built at once
			entry.Installed = append(entry.Installed, journal.PackageOf(r))
		}
	}
	for _, p := range s.strays {
		entry.Installed = append(entry.Installed, journal.Package{Package: p})
	}
	if err := journal.Append(s.StateDir, entry); err != nil && s.Scanner.Warn != nil {
		s.Scanner.Warn("cannot add to guard's log: " + err.Error())
	}
}

// judgedInScripts returns what guards that the project's scripts started have let through.
func (s *session) judgedInScripts(since time.Time) (found []report.Package) {
	if s.StateDir == "" {
		return nil
	}
	for entry, err := range journal.Read(s.StateDir) {
		for _, p := range entry.Installed {
			if err == nil && entry.Time.After(since) && p.Verdict != "" {
				found = append(found, p.Package)
			}
		}
	}
	return found
}
