package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/release"
	"github.com/customs/customs/report"
)

// An Exception lets something through. All of its fields that are set must match.
type Exception struct {
	report.Exception
	Package report.Package
	// SHA256 holds the archives that were looked at, in hexadecimal.
	SHA256 []string
	// Source is the address of a package that no registry gives.
	Source string
	// Path is a file of the project, or a package on disk, relative to File's folder.
	Path string
	// UpTo, if set, is the worst verdict that it covers. With NoGaps it covers no gap.
	UpTo   report.Verdict
	NoGaps bool
}

var exceptionKeys = []string{"package", "sha256", "source", "path", "rule", "fingerprint", "gap", "reason", "expires"}

func (c *Config) addException(table *document.Node) error {
	e := Exception{Exception: report.Exception{File: c.Path, Line: table.Line}}
	for _, entry := range table.All() {
		if !slices.Contains(exceptionKeys, entry.Key) {
			return c.unknownKey(entry, exceptionKeys)
		}
		if problem := e.set(entry); problem != "" {
			return c.errorAt(entry, problem)
		}
	}
	switch {
	case e.Package.Name == "" && e.SHA256 == nil && e.Source == "" && e.Path == "":
		return c.errorAt(table, `the exception does not say what it is for: add package = "npm:NAME@VERSION", or sha256, source or path`)
	case e.Package.Name != "" && e.Package.Version == "" && e.Fingerprint == "":
		return c.errorAt(table.Get("package"), unseenReleases(table.Text("package"), e.Package))
	case e.Reason == "":
		return c.errorAt(table, `the exception gives no reason: add reason = "why this is safe"`)
	}
	c.Exceptions = append(c.Exceptions, e)
	return nil
}

// set returns what is wrong with the entry, or "".
func (e *Exception) set(entry *document.Node) string {
	text := strings.TrimSpace(entry.Text())
	if entry.Key == "sha256" {
		for _, item := range scalarsOf(entry) {
			hash, ok := release.ParseHash(item.Text())
			if !ok || hash.Algorithm() != "sha256" {
				return "sha256 takes the 64 hexadecimal digits that a report gives for an archive, or a list of such"
			}
			e.SHA256 = append(e.SHA256, hash.Digits())
		}
		return ""
	}
	if text == "" && entry.Key == "reason" {
		return `the reason is empty: say what you checked, as in reason = "it reports to our own server"`
	} else if text == "" {
		return entry.Key + " takes one value, which may not be empty"
	}
	switch entry.Key {
	case "package":
		spec, err := ecosystems.ParseAnySpec(text)
		if err != nil {
			return fmt.Sprintf("package %q: %v", text, err)
		}
		if spec.Version != "" && !ecosystems.Naming(spec.Ecosystem).IsExact(spec.Version) {
			return unseenReleases(text, spec.Package)
		}
		e.Package = spec.Package
	case "expires":
		day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
		if err != nil {
			return fmt.Sprintf("expires %q is not a date: write it as YEAR-MM-DD", text)
		}
		e.Expires = day.Format(time.DateOnly)
	case "source":
		e.Source = text
	case "path":
		e.Path = path.Clean(strings.ReplaceAll(text, `\`, "/"))
	case "rule":
		e.Rule = text
	case "fingerprint":
		if e.Fingerprint = strings.ToLower(text); strings.Trim(e.Fingerprint, "0123456789abcdef") != "" {
			return "fingerprint takes the hexadecimal digits that --format json gives for a finding"
		}
	case "gap":
		e.Gap = report.Cause(text)
	case "reason":
		e.Reason = text
	}
	return ""
}

func unseenReleases(text string, p report.Package) string {
	return fmt.Sprintf("package %q names no single version, and would excuse releases that nobody has seen: write %s:%s@VERSION, or give one finding's fingerprint", text, p.Ecosystem, p.Name)
}

// Expired reports whether the exception's last day, in UTC, is past.
func (e *Exception) Expired(now time.Time) bool {
	return e.Expires != "" && now.UTC().Format(time.DateOnly) > e.Expires
}

// String returns the exception as it is written in a file.
func (e *Exception) String() string {
	lines := []string{"[[exception]]"}
	add := func(key, value string) {
		if value != "" {
			lines = append(lines, key+" = "+quote(value))
		}
	}
	if p := e.Package; p.Name != "" {
		add("package", strings.TrimSuffix(fmt.Sprintf("%s:%s@%s", p.Ecosystem, p.Name, p.Version), "@"))
	}
	add("source", e.Source)
	add("path", e.Path)
	if len(e.SHA256) > 1 {
		lines = append(lines, `sha256 = ["`+strings.Join(e.SHA256, `", "`)+`"]`)
	} else {
		add("sha256", strings.Join(e.SHA256, ""))
	}
	add("rule", e.Rule)
	add("fingerprint", e.Fingerprint)
	add("gap", string(e.Gap))
	lines = append(lines, "reason = "+quote(e.Reason))
	add("expires", e.Expires)
	return strings.Join(lines, "\n") + "\n"
}

// quote returns a TOML string in plain ASCII, which is also safe on a terminal.
func quote(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case r < ' ' || r > '~':
			fmt.Fprintf(&quoted, `\U%08X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
