package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/report"
)

// likelyMeant returns the command that the user of a scan probably wanted, or "".
func likelyMeant(r *report.Report) string {
	// A name with no extension, and perhaps a scope and a version.
	const packageName = `^(@[\w.-]+/)?\w[\w-]*((@|==)[\w.^~+-]+)?$`
	switch info, err := os.Stat(r.Target); {
	case errors.Is(err, fs.ErrNotExist):
		if r.Verdict == report.Incomplete && regexp.MustCompile(packageName).MatchString(r.Target) {
			return fmt.Sprintf("there is no file %s: to fetch a package, write "+ecosystems.Each("%s:%%[1]s", " or "), r.Target)
		}
	case err != nil:
	case info.IsDir() && r.Verdict == report.Clean && holdsLockfile(r.Target), !info.IsDir() && ecosystems.Projects().IsListing(r.Target):
		return "scan does not follow dependencies: to judge them, run customs audit " + r.Target
	}
	return ""
}

// holdsLockfile passes over manifests, which every package has.
func holdsLockfile(folder string) bool {
	entries, _ := os.ReadDir(folder) // the report tells of a folder that cannot be read
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return ecosystems.Projects().IsListing(entry.Name()) && entry.Name() != "package.json" && entry.Name() != "pyproject.toml"
	})
}

// warnOfUnknownRules names the exceptions that a mistyped rule has made void. That
// is no error, as another run may add the rule with --rules.
func (a *app) warnOfUnknownRules(projects audit.Projects, ruleDirs []string) {
	var exceptions []report.Exception
	for _, p := range projects {
		for _, e := range p.Config.Exceptions {
			if e.Rule != "" && !slices.Contains(exceptions, e.Exception) {
				exceptions = append(exceptions, e.Exception)
			}
		}
	}
	if exceptions == nil {
		return
	}
	scanner, err := customs.New(customs.Options{RuleDirs: ruleDirs})
	if err != nil {
		return // the audit fails in the same way, and says so
	}
	rules := append(scanner.Rules(), customs.Rule{ID: report.AdvisoryRule}, customs.Rule{ID: report.PanelRule}, customs.Rule{ID: report.ChangeRule})
	for _, e := range exceptions {
		if _, err := findRule(rules, e.Rule); err != nil {
			a.warn(fmt.Sprintf("%s:%d: this exception covers nothing, as %v", e.File, e.Line, err))
		}
	}
}
