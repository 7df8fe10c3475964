// Package config reads customs.toml, and applies its exceptions to reports.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// FileName is the name of the project's file and of the user's.
const FileName = "customs.toml"

// A Scope says whose a file is.
type Scope int

// The scopes.
const (
	Project Scope = iota
	User
	Company
)

// Keys that set the flag of the same name. A project may come from anyone, so
// it has no say in where code and credentials are sent, or in what is written.
var (
	projectSettings = []string{"fail-on", "fail-on-change", "min-age", "jobs", "timeout", "max-bytes", "max-file-bytes", "max-files", "max-depth", "max-nodes"}
	userSettings    = []string{"npm-registry", "pypi-index", "model", "model-url", "model-api", "cache-dir", "offline", "server"}
)

// A Config is what one file says, or several merged. The zero value says nothing.
type Config struct {
	// Path is the project's file, or where one would go.
	Path string
	// Settings come weakest first.
	Settings   []Setting
	Exclusions []Exclusion
	Exceptions []Exception
	Denials    []Denial
	// Exempt are never held back by a cooldown, and Rules are folders.
	Exempt []report.Package
	Rules  []string
	// Policy is the one that Obey was given.
	Policy Policy
}

// A Setting is a value for the flag of that name, which checks it.
type Setting struct {
	Name, Value string
	File        string
	Line        int
}

// An Exclusion is a pattern of paths not to search, relative to File's folder.
type Exclusion struct {
	Pattern, File string
	Line          int
}

// An Error is a fault in a file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message) }

// Load returns the user's configuration under that of the project in folder.
// The project's file is looked for in files, upward to the top of its repository.
func Load(files fs.FS, folder string, getenv func(string) string) (*Config, error) {
	user, err := LoadUser(getenv)
	if err != nil {
		return nil, err
	}
	c, err := read(files, find(files, folder), Project)
	if err != nil {
		return nil, err
	}
	c.Settings = append(user.Settings, c.Settings...)
	c.Exclusions = append(c.Exclusions, user.Exclusions...)
	c.Exceptions = append(c.Exceptions, user.Exceptions...)
	c.Denials, c.Exempt = append(c.Denials, user.Denials...), append(c.Exempt, user.Exempt...)
	// A project can only lengthen the user's cooldown.
	if slices.ContainsFunc(user.Settings, isMinAge) {
		c.Exempt = user.Exempt
		keepLongestCooldown(c)
	}
	return c, nil
}

func isMinAge(s Setting) bool { return s.Name == "min-age" }

// keepLongestCooldown leaves in a value that is no time, for its flag to refuse.
func keepLongestCooldown(c *Config) {
	var longest time.Duration
	c.Settings = slices.DeleteFunc(c.Settings, func(s Setting) bool {
		age, err := ParseDuration(s.Value)
		if !isMinAge(s) || err != nil {
			return false
		}
		longest = max(longest, age)
		return age < longest
	})
}

// LoadUser returns the user's configuration alone.
func LoadUser(getenv func(string) string) (*Config, error) {
	folder := getenv("XDG_CONFIG_HOME")
	if runtime.GOOS == "windows" {
		folder = cmp.Or(folder, getenv("APPDATA"))
	} else if home := getenv("HOME"); home != "" {
		folder = cmp.Or(folder, filepath.Join(home, ".config"))
	}
	if !filepath.IsAbs(folder) {
		return &Config{}, nil
	}
	return read(project.Disk, path.Join(filepath.ToSlash(folder), "customs", FileName), User)
}

// find returns the nearest file, or else where one would go.
func find(files fs.FS, start string) string {
	start = filepath.ToSlash(start)
	for folder := start; ; folder = path.Join(folder, "..") {
		absolute, err := filepath.Abs(folder)
		if err != nil {
			break
		}
		// Nothing in a package configures its own scan.
		installed := slices.ContainsFunc(strings.Split(filepath.ToSlash(absolute), "/"), func(name string) bool {
			return name == "node_modules" || name == "site-packages"
		})
		file := path.Join(folder, FileName)
		if _, err := fs.Stat(files, file); err == nil && !installed {
			return file
		}
		if _, err := os.Stat(filepath.Join(absolute, ".git")); err == nil && !installed || filepath.Dir(absolute) == absolute {
			break
		}
		if installed {
			start = path.Join(folder, "..")
		}
	}
	return path.Join(start, FileName)
}

func read(files fs.FS, name string, scope Scope) (*Config, error) {
	file, err := files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &Config{Path: name}, nil
	} else if err != nil {
		return nil, err
	}
	defer io.Closer(file).Close()
	text, err := textfile.Read(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return Parse(name, text, scope)
}

// Parse reads the text of a file. Its errors are of the type *Error.
func Parse(file, text string, scope Scope) (*Config, error) {
	root, err := document.ParseTOML(text)
	if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		return nil, &Error{file, syntax.Line, "this is not valid TOML: " + syntax.Message}
	}
	c := &Config{Path: file}
	for _, entry := range root.All() {
		if err := c.add(entry, scope); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Config) add(entry *document.Node, scope Scope) error {
	settings := map[Scope][]string{Project: projectSettings, User: slices.Concat(projectSettings, userSettings), Company: policySettings}[scope]
	switch key := entry.Key; {
	case key == "deny":
		for _, item := range scalarsOf(entry) {
			if err := c.addDenial(item); err != nil {
				return err
			}
		}
	case key == "min-age-exempt":
		for _, item := range scalarsOf(entry) {
			p, err := ParsePattern(item.Text())
			if err != nil {
				return c.errorAt(item, key+": "+err.Error())
			}
			c.Exempt = append(c.Exempt, p)
		}
	case key == "rules" && scope != Project:
		for _, item := range scalarsOf(entry) {
			if item.Text() == "" {
				return c.errorAt(item, `rules takes a list of folders, such as ["rules"]`)
			}
			c.Rules = append(c.Rules, besideFile(c.Path, item.Text()))
		}
	case key == "exception":
		if !entry.Is(document.List) {
			return c.errorAt(entry, "start each exception with [[exception]], in double brackets")
		}
		for _, table := range entry.All() {
			if err := c.addException(table); err != nil {
				return err
			}
		}
	case key == "exclude":
		for _, pattern := range scalarsOf(entry) {
			if _, err := path.Match(pattern.Text(), ""); err != nil || pattern.Text() == "" {
				return c.errorAt(pattern, `exclude takes a list of paths or patterns, such as ["tests/fixtures", "**/examples"]`)
			}
			c.Exclusions = append(c.Exclusions, Exclusion{pattern.Text(), c.Path, pattern.Line})
		}
	case (slices.Contains(userSettings, key) || key == "rules") && scope == Project:
		return c.errorAt(entry, fmt.Sprintf("a project may not set %s: use --%[1]s, or the %s in your own configuration folder", key, FileName))
	case !slices.Contains(settings, key):
		known := slices.Concat([]string{"exception", "exclude"}, settings, []string{"deny", "min-age-exempt"})
		if scope != Project {
			known = append(known, "rules")
		}
		return c.unknownKey(entry, known)
	case entry.Kind != document.Scalar:
		return c.errorAt(entry, key+" takes one value")
	default:
		c.Settings = append(c.Settings, Setting{key, entry.Text(), c.Path, entry.Line})
	}
	return nil
}

// scalarsOf takes one value for a list of one.
func scalarsOf(entry *document.Node) []*document.Node {
	if entry.Is(document.List) {
		return entry.All()
	}
	return []*document.Node{entry}
}

func (c *Config) errorAt(n *document.Node, message string) error {
	return &Error{c.Path, n.Line, message}
}

func (c *Config) unknownKey(entry *document.Node, known []string) error {
	return c.errorAt(entry, fmt.Sprintf("unknown key %q: the keys here are %s", entry.Key, strings.Join(known, ", ")))
}

// Excludes reports whether a path is not to be searched.
func (c *Config) Excludes(name string) bool {
	return slices.ContainsFunc(c.Exclusions, func(e Exclusion) bool { return project.MatchPath(e.Pattern, relativeTo(e.File, name)) })
}

// relativeTo returns name as the configuration in file would write it.
func relativeTo(file, name string) string {
	folder, _ := filepath.Abs(filepath.Dir(file)) // Rel fails too, if this does
	absolute, _ := filepath.Abs(name)
	relative, err := filepath.Rel(folder, absolute)
	if err != nil {
		return name
	}
	return filepath.ToSlash(relative)
}
