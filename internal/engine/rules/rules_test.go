package rules

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

const ownRule = `id: ours/listens
severity: high
summary: Listens
when:
  - {effect: net.listen, target: not:local, malware: 0.8}
`

func loadWith(t *testing.T, content string) (*Set, error) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "ours.yaml"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load([]string{folder})
}

func TestOwnRulesJoinTheBuiltInOnes(t *testing.T) {
	plain, err := Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{ownRule, "\ufeff" + strings.ReplaceAll(ownRule, "\n", "\r\n"), "---\n" + ownRule + "---\n"} {
		set, err := loadWith(t, content)
		if err != nil {
			t.Fatal(err)
		}
		if len(set.Rules) != len(plain.Rules)+1 || set.Digest == plain.Digest {
			t.Errorf("%q gave %d rules and the digest %s", content, len(set.Rules), set.Digest)
		}
	}
}

func TestBadRulesNameTheirFault(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"net.listen", "net.hear", `line 5: unknown effect "net.hear"`},
		{"not:local", "not:locale", `line 5: unknown word "locale"`},
		{"target: not:local", "phase: build", `line 5: unknown phase "build"`},
		{"summary", "title", "line 3: field title not found"},
		{"0.8}", "0.8", "line "},
		{"ours/listens", "Listens", "family/name"},
		{"ours/listens", "hidden/code", "is taken"},
		{"high", "severe", "not low, medium, high or critical"},
		{"0.8", "80", "case 1 needs a malware score"},
		{"target: not:local", "trigger: often", `line 5: unknown trigger "often"`},
		{"when:", "kind: link\nwhen:", "not chain or sign"},
		{"when:", "kind: chain\nwhen:", "a chain has only its weight"},
		{"when:", "weight: 1\nwhen:", "a weight but no kind"},
		{"when:", "kind: sign\nweight: 99\nwhen:", "between -10 and 10"},
		{"effect: net.listen, ", "", "case 1: it names no effect"},
	} {
		_, err := loadWith(t, strings.Replace(ownRule, c.old, c.new, 1))
		if err == nil || !strings.Contains(err.Error(), "ours.yaml: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want the file and %s", c.new, err, c.want)
		}
	}
}

func TestAFolderWithoutRulesIsAnError(t *testing.T) {
	for folder, want := range map[string]string{t.TempDir(): "holds no rules", "missing": "is not a folder"} {
		if _, err := Load([]string{folder}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestDoubtNeverBlocksAnInstall(t *testing.T) {
	set, err := loadWith(t, ownRule)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		effect effect.Effect
		want   report.Verdict
	}{
		{effect.Effect{Phase: report.Call}, report.Malicious},
		{effect.Effect{Phase: report.Call, Coarse: true}, report.Suspicious},
		{effect.Effect{Phase: report.Unreached}, report.Suspicious},
		{effect.Effect{Phase: report.Call, Target: effect.Operand{Text: "127.0.0.1"}}, report.Clean},
	} {
		c.effect.Operation = catalog.NetListen
		scores := verdict.PackageScores(ForScoring(set.Match([]*effect.Effect{&c.effect})), true)
		if got := report.VerdictFor(scores.Malware, true); got != c.want {
			t.Errorf("%+v is %s, want %s", c.effect, got, c.want)
		}
	}
}

func TestScoredRulesKeepTheirMeaning(t *testing.T) {
	finding := func(family string, malware float64) verdict.Finding {
		return verdict.Finding{Family: family, Malware: malware, Weights: []*verdict.Weight{{ID: family + "/x"}}}
	}
	for name, c := range map[string]struct {
		findings []verdict.Finding
		want     float64
	}{
		"no findings":           {nil, 0},
		"the worst counts":      {[]verdict.Finding{finding("a", 0.8), finding("a", 0.6)}, 0.8},
		"another family adds":   {[]verdict.Finding{finding("a", 0.8), finding("b", 0.6), finding("b", 0.6)}, 0.85},
		"a faint one does not":  {[]verdict.Finding{finding("a", 0.8), finding("b", 0.1)}, 0.8},
		"never to malicious":    {[]verdict.Finding{finding("a", 0.7), finding("b", 0.7), finding("c", 0.7)}, 0.74},
		"never to suspicious":   {[]verdict.Finding{finding("a", 0.45), finding("b", 0.45)}, 0.49},
		"never above certainty": {[]verdict.Finding{finding("a", 1), finding("b", 1)}, 1},
	} {
		if got := verdict.PackageScores(c.findings, true); got.Malware != c.want || got.SecurityRisk < got.Malware {
			t.Errorf("%s: got %+v, want malware %v", name, got, c.want)
		}
	}
	if whole, partial := verdict.PackageScores(nil, true), verdict.PackageScores(nil, false); partial.Confidence >= whole.Confidence {
		t.Errorf("an incomplete scan has the confidence %v", partial.Confidence)
	}
}
