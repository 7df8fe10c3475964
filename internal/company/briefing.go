package company

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/customs/customs/internal/config"
	"github.com/customs/customs/internal/project"
	"github.com/customs/customs/report"
)

// ReadBriefing returns what a server hands out of the policy in a file, with the rules that it names.
func ReadBriefing(file string) (b Briefing, err error) {
	if b.Rules = []RuleFile{}; file == "" {
		return b, nil
	}
	if b.Policy, err = project.ReadText(project.Disk, file); err != nil {
		return b, fmt.Errorf("cannot read the policy %s: %w", file, err)
	}
	policy, err := config.ParsePolicy(file, b.Policy)
	if err != nil {
		return b, err
	}
	b.Policy += "\n" // an empty file is a policy too
	for i, folder := range policy.Rules {
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if extension := strings.ToLower(path.Ext(name)); err != nil || entry.IsDir() || extension != ".yaml" && extension != ".yml" {
				return err
			}
			text, err := project.ReadText(project.Disk, filepath.Join(folder, name))
			b.Rules = append(b.Rules, RuleFile{Name: path.Join(strconv.Itoa(i), name), Text: text})
			return err
		})
		if err != nil {
			return b, fmt.Errorf("cannot read the rules that %s names in %s: %w", file, folder, err)
		}
	}
	return b, nil
}

// policy returns the briefing of a server as a Policy, with its rules written below folder.
func (b *Briefing) policy(server, folder string) (p *config.Policy, err error) {
	if p = (&config.Policy{}); b.Policy != "" {
		if p, err = config.ParsePolicy(server, b.Policy); err != nil {
			return nil, fmt.Errorf("this customs cannot read the server's policy, so upgrade it: %w", err)
		}
	}
	// These paths are the server's own.
	p.Rules, p.KnownMalware, p.Server = nil, "", ""
	if len(b.Rules) > 0 {
		rules, err := b.writeRules(folder)
		if err != nil {
			return nil, fmt.Errorf("cannot keep the server's rules: %w", err)
		}
		p.Rules = []string{rules}
	}
	for _, ruling := range b.Rulings {
		ruling.addTo(p, fmt.Sprintf("%s/scans/%d", server, ruling.Scan))
	}
	return p, nil
}

func (r ReleaseRuling) addTo(p *config.Policy, page string) {
	if !r.Allowed {
		reason := strings.TrimSuffix(r.By+" confirmed that it is malware: "+r.Reason, ": ")
		p.Denials = append(p.Denials, config.Denial{Package: r.Package, SHA256: r.SHA256, Reason: reason, File: page})
		return
	}
	if len(r.SHA256) == 0 { // allowing covers only the bytes that were judged
		return
	}
	// The files of a release may each have a scan of their own.
	if i := slices.IndexFunc(p.Exceptions, func(e config.Exception) bool { return e.Package == r.Package && e.UpTo == r.Verdict }); i >= 0 && r.Package.Name != "" {
		p.Exceptions[i].SHA256 = append(p.Exceptions[i].SHA256, r.SHA256...)
		return
	}
	p.Exceptions = append(p.Exceptions, config.Exception{
		Exception: report.Exception{Reason: r.By + " allowed it: " + r.Reason, File: page}, Package: r.Package, SHA256: r.SHA256, UpTo: r.Verdict,
	})
}

// writeRules names their folder by their content, so that no run sees a mix of old and new.
func (b *Briefing) writeRules(parent string) (string, error) {
	folder := filepath.Join(parent, fmt.Sprintf("rules-%.8x", sha256.Sum256(fmt.Append(nil, b.Rules))))
	for _, rule := range b.Rules {
		if !filepath.IsLocal(rule.Name) {
			return "", fmt.Errorf("%q is no name for a file of rules", rule.Name)
		}
		if err := replaceFile(filepath.Join(folder, rule.Name), []byte(rule.Text)); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// replaceFile lets no reader see a part of the data.
func replaceFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), "."+rand.Text())
	return cmp.Or(os.WriteFile(draft, data, 0o600), os.Rename(draft, name))
}
