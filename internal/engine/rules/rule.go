// Package rules turns effects into findings and scores. A rule speaks of
// effects and labels, never of syntax, so one rule serves every language.
package rules

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

//go:embed builtin
var builtin embed.FS

// BuiltIn is the Source of a rule that ships with customs.
const BuiltIn = "built-in"

// A Rule is one kind of finding.
type Rule struct {
	// ID is family/name.
	ID          string          `yaml:"id"`
	Severity    report.Severity `yaml:"severity"`
	Summary     string          `yaml:"summary"`
	Description string          `yaml:"description"`
	// Message is the start of a finding's sentence. {target}, {data} and
	// {source} in it are filled in.
	Message string `yaml:"message"`
	// Kind is chain or sign for a rule that has a Weight, in log-odds, to which the
	// circumstances add. It is empty for one whose cases give their own scores.
	Kind   verdict.Kind `yaml:"kind"`
	Weight float64      `yaml:"weight"`
	// Risk and Obfuscated are a finding's other scores.
	Risk       float64 `yaml:"risk"`
	Obfuscated float64 `yaml:"obfuscated"`
	// Fallback says to drop a finding where another rule says more of the same place.
	Fallback bool `yaml:"fallback"`
	// When lists the cases in which the rule matches. Of scores, the highest counts.
	When   []Case   `yaml:"when"`
	Advice []string `yaml:"advice"`
	// Matches and Spares are packages, as files by path, that the rule must and
	// must not flag.
	Matches []map[string]string `yaml:"matches"`
	Spares  []map[string]string `yaml:"spares"`
	// Source is BuiltIn or the path of the rule's file.
	Source string `yaml:"-"`

	base verdict.Weight
}

// A Case is a condition, and the malware score that it gives if its rule has no Kind.
type Case struct {
	Condition `yaml:",inline"`
	Malware   float64 `yaml:"malware"`
}

// A Set is the rules in force.
type Set struct {
	// Rules are sorted by ID.
	Rules []*Rule
	// Groups are the table of circumstances.
	Groups []Group
	// Digest identifies the rules.
	Digest string
}

// Load returns the built-in rules and those in the folders given.
func Load(folders []string) (*Set, error) {
	groups, err := loadCircumstances()
	if err != nil {
		return nil, err
	}
	set, digest := &Set{Groups: groups}, sha256.New()
	_, _ = digest.Write(circumstancesFile)
	if err := set.addFolder(builtin, "", digest); err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is not a folder of rules; name the folder that holds the .yaml files", folder)
		}
		count := len(set.Rules)
		if err := set.addFolder(os.DirFS(folder), folder, digest); err != nil {
			return nil, err
		}
		if len(set.Rules) == count {
			return nil, fmt.Errorf("%s holds no rules; a rule is a file that ends in .yaml", folder)
		}
	}
	slices.SortFunc(set.Rules, func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
	set.Digest = hex.EncodeToString(digest.Sum(nil))[:12]
	return set, nil
}

func (s *Set) addFolder(files fs.FS, folder string, digest io.Writer) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if extension := strings.ToLower(path.Ext(name)); err != nil || entry.IsDir() || extension != ".yaml" && extension != ".yml" || entry.Name()[0] == '.' {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		source := BuiltIn
		if folder != "" {
			source = filepath.Join(folder, name)
			text, err := textfile.Read(bytes.NewReader(content))
			if err != nil {
				return fmt.Errorf("%s: %w", source, err)
			}
			content = []byte(text)
		}
		_, _ = digest.Write(content)
		if err := s.addFile(content, source); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(folder, name), err)
		}
		return nil
	})
}

// addFile adds a rule for each YAML document.
func (s *Set) addFile(content []byte, source string) error {
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	decoder.KnownFields(true)
	for {
		var rule *Rule
		if err := decoder.Decode(&rule); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%w; docs/writing-rules.md describes the format", err)
		} else if rule == nil {
			continue
		}
		if err := rule.check(); err != nil {
			return err
		}
		if i := slices.IndexFunc(s.Rules, func(other *Rule) bool { return other.ID == rule.ID }); i >= 0 {
			return fmt.Errorf("the id %s is taken (%s); choose another", rule.ID, s.Rules[i].Source)
		}
		rule.Source = source
		s.Rules = append(s.Rules, rule)
	}
}

var idPattern = regexp.MustCompile(`^[a-z0-9-]+/[a-z0-9-]+$`)

func (r *Rule) check() error {
	const heaviest = 10
	outOfRange := func(score float64) bool { return !(score >= 0 && score <= 1) }
	switch {
	case !idPattern.MatchString(r.ID):
		return fmt.Errorf("the id %q is not of the form family/name, in lower case", r.ID)
	case !slices.Contains([]report.Severity{report.Low, report.Medium, report.High, report.Critical}, r.Severity):
		return fmt.Errorf("the severity %q is not low, medium, high or critical", r.Severity)
	case r.Summary == "":
		return errors.New("the rule has no summary; add one line on what it detects")
	case len(r.When) == 0:
		return errors.New("the rule has no cases; list them under when")
	case !slices.Contains([]verdict.Kind{verdict.Scored, verdict.Chain, verdict.Sign}, r.Kind):
		return fmt.Errorf("the kind %q is not chain or sign", r.Kind)
	case r.Kind == verdict.Scored && r.Weight != 0:
		return errors.New("the rule has a weight but no kind; say whether it is a chain or a sign")
	case !(math.Abs(r.Weight) <= heaviest):
		return fmt.Errorf("the weight must lie between -%d and %d", heaviest, heaviest)
	case outOfRange(r.Risk) || outOfRange(r.Obfuscated):
		return errors.New("risk and obfuscated must lie between 0 and 1")
	}
	for i, c := range r.When {
		if r.Kind != verdict.Scored && c.Malware != 0 {
			return fmt.Errorf("case %d has a malware score, but a %s has only its weight", i+1, r.Kind)
		}
		if r.Kind == verdict.Scored && (outOfRange(c.Malware) || c.Malware == 0 && r.Risk == 0) {
			return fmt.Errorf("case %d needs a malware score above 0 and at most 1", i+1)
		}
		if err := c.check(); err != nil {
			return fmt.Errorf("case %d: %w", i+1, err)
		}
	}
	if r.Message == "" {
		r.Message = r.Summary
	}
	r.base = verdict.Weight{ID: r.ID, Text: r.Summary, Value: r.Weight}
	return nil
}

func (r *Rule) family() string {
	family, _, _ := strings.Cut(r.ID, "/")
	return family
}
