// Package company is what passes between a company's customs server and its people's machines:
// a policy and analysts' decisions one way, and blocks the other.
package company

import (
	"time"

	"github.com/customs/customs/report"
)

// The routes, below the API's prefix.
const (
	PolicyRoute = "/policy"
	BlocksRoute = "/blocks"
)

// MaxBlocks bounds those of one request.
const MaxBlocks = 1000

// A Briefing is all that a server tells a machine.
type Briefing struct {
	Policy  string          `json:"policy" doc:"The policy's TOML. It is empty if the server has none"`
	Rules   []RuleFile      `json:"rules" nullable:"false"`
	Rulings []ReleaseRuling `json:"decisions" nullable:"false"`
}

// A RuleFile holds rules that the policy adds to the built-in ones.
type RuleFile struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// A ReleaseRuling is an analyst's decision, as it stands for one scan.
type ReleaseRuling struct {
	Scan    int64          `json:"scan"`
	Allowed bool           `json:"allowed" doc:"Otherwise it is confirmed as malware"`
	Package report.Package `json:"package" doc:"Empty for an upload, which can call itself anything"`
	SHA256  []string       `json:"sha256" nullable:"false"`
	Verdict report.Verdict `json:"verdict" doc:"The worst that the analyst can have seen"`
	By      string         `json:"by"`
	Reason  string         `json:"reason"`
}

// A GuardBlock is a package that guard kept out.
type GuardBlock struct {
	Package report.Package `json:"package"`
	File    string         `json:"file,omitempty" maxLength:"1000"`
	SHA256  string         `json:"sha256,omitempty" pattern:"^[0-9a-f]{64}$"`
	Verdict report.Verdict `json:"verdict" enum:"clean,incomplete,suspicious,malicious"`
	Summary string         `json:"summary"`
	At      time.Time      `json:"at"`
}

// GuardBlocks are what a machine reports at once.
type GuardBlocks struct {
	Blocks []GuardBlock `json:"blocks" minItems:"1" maxItems:"1000" nullable:"false"`
}

// BlockOf returns what to tell the server of a report.
func BlockOf(r *report.Report, at time.Time) GuardBlock {
	b := GuardBlock{Package: r.Package, Verdict: r.Verdict, Summary: r.Summary, At: at.UTC()}
	if r.Project != nil && r.Project.Denied != "" {
		b.Summary = "It is denied " + r.Project.Denied
	}
	if b.Package.Name == "" {
		b.Package.Name = r.Target
	}
	for i, a := range r.Artifacts {
		if i == 0 || len(r.Findings) > 0 && a.Name == r.Findings[0].Artifact {
			b.File, b.SHA256 = a.Name, a.SHA256
		}
	}
	return b
}
