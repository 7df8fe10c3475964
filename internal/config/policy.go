package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// SystemPolicyFile returns where an administrator puts the policy. No variable moves it.
func SystemPolicyFile() string {
	if runtime.GOOS == "windows" {
		return `C:\ProgramData\customs\policy.toml`
	}
	return "/etc/customs/policy.toml"
}

// A Policy is a company's floor under every other setting. The zero value is none.
type Policy struct {
	// Sources are its files and servers. Without any there is no floor, though there may be analysts' decisions.
	Sources []string
	// Server hands out more of it, and KnownMalware is the folder of that data.
	Server, KnownMalware string

	FailOn       report.Verdict
	FailOnChange report.Severity
	MinAge       time.Duration
	Exempt       []report.Package
	// Rules are folders.
	Rules      []string
	Denials    []Denial
	Exceptions []Exception
	Exclusions []Exclusion
	// switches holds those that were set.
	switches map[string]bool
	// borrowed are the exceptions of a policy that the user chose, which count as the user's own.
	borrowed []Exception
}

const (
	projectExceptions = "project-exceptions"
	allowIncomplete   = "allow-incomplete"
)

var policySettings = []string{"fail-on", "fail-on-change", "min-age", projectExceptions, allowIncomplete, "server", "known-malware"}

// InForce reports whether there is a floor.
func (p *Policy) InForce() bool { return p.Sources != nil }

// Name says where the policy comes from.
func (p *Policy) Name() string { return "the policy of " + strings.Join(p.Sources, " and ") }

// AllowsExceptions reports whether a project or a user may excuse a suspicious package.
func (p *Policy) AllowsExceptions() bool {
	allowed, set := p.switches[projectExceptions]
	return allowed || !set
}

// AllowsIncomplete reports whether a project or a user may let through what was not read, which could be anything.
func (p *Policy) AllowsIncomplete() bool { return !p.InForce() || p.switches[allowIncomplete] }

// LoadPolicy reads a file. If there is none, the error is fs.ErrNotExist.
func LoadPolicy(file string) (*Policy, error) {
	text, err := project.ReadText(project.Disk, file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the policy %s: %w", file, err)
	}
	return ParsePolicy(file, text)
}

// ParsePolicy reads the text of a policy. Its errors are of the type *Error.
func ParsePolicy(source, text string) (*Policy, error) {
	c, err := Parse(source, text, Company)
	if err != nil {
		return nil, err
	}
	p := &Policy{
		Sources: []string{source}, FailOn: report.Malicious, Exempt: c.Exempt, Rules: c.Rules,
		Denials: c.Denials, Exceptions: c.Exceptions, Exclusions: c.Exclusions, switches: map[string]bool{},
	}
	for _, setting := range c.Settings {
		if err := p.set(setting); err != nil {
			return nil, &Error{source, setting.Line, fmt.Sprintf("invalid value %q for %s: %v", setting.Value, setting.Name, err)}
		}
	}
	return p, nil
}

func (p *Policy) set(s Setting) (err error) {
	switch value := strings.ToLower(s.Value); s.Name {
	case "fail-on":
		if p.FailOn = report.Verdict(value); p.FailOn != report.Malicious && p.FailOn != report.Suspicious {
			return errors.New("use malicious or suspicious")
		}
	case "fail-on-change":
		if p.FailOnChange = report.Severity(value); !slices.Contains(Weights, value) {
			return errors.New("use one of " + strings.Join(Weights, ", "))
		}
	case "min-age":
		p.MinAge, err = ParseDuration(s.Value)
	case "server":
		p.Server, err = strings.TrimRight(s.Value, "/"), registry.CheckAddress(s.Value)
	case "known-malware":
		p.KnownMalware = besideFile(s.File, s.Value)
	default:
		if p.switches[s.Name] = value == "true"; value != "true" && value != "false" {
			return errors.New("use true or false")
		}
	}
	return err
}

// Add joins another policy to p, and the stricter of the two holds. Unless the other is trusted,
// as one is that p itself names, it can let nothing through that p would stop.
func (p *Policy) Add(other *Policy, trusted bool) {
	if trusted = trusted || !p.InForce(); trusted {
		p.Exceptions, p.Exclusions = append(p.Exceptions, other.Exceptions...), append(p.Exclusions, other.Exclusions...)
		p.KnownMalware = cmp.Or(p.KnownMalware, other.KnownMalware)
	} else {
		p.borrowed = append(p.borrowed, other.Exceptions...)
	}
	if trusted || p.MinAge == 0 {
		p.Exempt = append(p.Exempt, other.Exempt...)
	}
	if p.switches == nil {
		p.switches = map[string]bool{}
	}
	for name, on := range other.switches {
		if _, set := p.switches[name]; !on || trusted && !set {
			p.switches[name] = on
		}
	}
	p.Sources, p.Server = append(p.Sources, other.Sources...), cmp.Or(p.Server, other.Server)
	p.FailOn, p.FailOnChange, p.MinAge = other.Threshold(p.FailOn), other.ChangeThreshold(p.FailOnChange), max(p.MinAge, other.MinAge)
	p.Rules, p.Denials = append(p.Rules, other.Rules...), append(p.Denials, other.Denials...)
}

// Threshold returns the stricter of a --fail-on and the policy's.
func (p *Policy) Threshold(failOn report.Verdict) report.Verdict {
	if failOn == report.Suspicious {
		return failOn
	}
	return cmp.Or(p.FailOn, failOn)
}

// ChangeThreshold returns the stricter of a --fail-on-change and the policy's.
func (p *Policy) ChangeThreshold(weight report.Severity) report.Severity {
	if p.FailOnChange != "" && (weight == "" || weightOf(p.FailOnChange) < weightOf(weight)) {
		return p.FailOnChange
	}
	return weight
}

// Obey puts the configuration under a policy.
func (c *Config) Obey(p *Policy) {
	c.Policy, c.Exceptions = *p, append(c.Exceptions, p.borrowed...)
	if !p.AllowsExceptions() {
		c.Exceptions = nil
	}
	if !p.AllowsIncomplete() {
		c.Exclusions = nil
	}
	for i := range c.Exceptions {
		if e := &c.Exceptions[i]; p.InForce() {
			e.UpTo, e.NoGaps = report.Suspicious, !p.AllowsIncomplete()
		}
	}
	c.Exceptions, c.Exclusions = slices.Concat(p.Exceptions, c.Exceptions), append(c.Exclusions, p.Exclusions...)
	c.Denials = slices.Concat(p.Denials, c.Denials)
}

// besideFile returns a path that a file gives, which may be relative to that file.
func besideFile(file, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(file), name)
}
