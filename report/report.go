// Package report is the result of a scan. Every output format is a view of a
// Report, and its JSON form is a contract: fields are added, never changed.
package report

// Schema is the version of the JSON form.
const Schema = 1

// A Report is the judgement of one target. Its lists are never null in JSON,
// and their order does not depend on timing.
type Report struct {
	Schema int `json:"schema"`
	// Target is what was asked for, as given.
	Target    string     `json:"target"`
	Engine    Engine     `json:"engine"`
	Package   Package    `json:"package"`
	Artifacts []Artifact `json:"artifacts"`
	Verdict   Verdict    `json:"verdict"`
	// Complete is false when a gap is blocking, whatever the verdict.
	Complete  bool    `json:"complete"`
	DecidedBy Decider `json:"decided_by"`
	Scores    Scores  `json:"scores"`
	// Reasons add up to the log-odds of the malware score. They are left out if
	// nothing was found, or if a model or an advisory decided.
	Reasons []Reason `json:"reasons,omitempty"`
	// Summary is one sentence on the worst finding or gap.
	Summary string `json:"summary"`
	// Findings come worst first.
	Findings     []Finding    `json:"findings"`
	Capabilities []Capability `json:"capabilities"`
	// Indicators are those of the findings, not every address in the package.
	Indicators []Indicator `json:"indicators"`
	Layers     []Layer     `json:"layers"`
	// Recommendations say what to do now, in order.
	Recommendations []string `json:"recommendations"`
	Gaps            []Gap    `json:"gaps"`
	// Coverage is left out if no code was found. It has what was read first, and then the most bytes.
	Coverage []Coverage `json:"coverage,omitempty"`
	// Signals are left out if there are none.
	Signals []Signal `json:"signals,omitempty"`
	// Profile is left out if the package declares and contacts nothing.
	Profile *Profile `json:"profile,omitempty"`
	// Release is left out unless a registry's listing was read.
	Release *Release `json:"release,omitempty"`
	// Advisories is left out unless there is known-malware data to look in.
	Advisories *Advisories `json:"advisories,omitempty"`
	// Change is left out unless the package was compared with a former version.
	Change *Change `json:"change,omitempty"`
	// Project is left out unless the package was judged as part of a project.
	Project *Project `json:"project,omitempty"`
	// Panel and Reviews are left out unless a model or a review was asked for.
	// Reviews come most doubtful first.
	Panel   *Panel   `json:"panel,omitempty"`
	Reviews []Review `json:"reviews,omitempty"`
}

// Engine identifies what judged the package.
type Engine struct {
	Version string `json:"version"`
	// Rules is a digest of the catalog and of the rules in force.
	Rules string `json:"rules"`
}

// A Package is named as its registry names it, or else as its own metadata does.
// Fields are empty when unknown.
type Package struct {
	Ecosystem Ecosystem `json:"ecosystem"`
	Name      string    `json:"name"`
	Version   string    `json:"version"`
}

// An Artifact is one archive, folder or file that was read.
type Artifact struct {
	Name string `json:"name"`
	// SHA256 is empty for a folder.
	SHA256        string `json:"sha256"`
	Files         int    `json:"files"`
	UnpackedBytes int64  `json:"unpacked_bytes"`
}

// Scores run from 0 to 1: below 0.25 is low, below 0.5 possible, below 0.75
// likely, and the rest near certain.
type Scores struct {
	// Malware is intent to harm.
	Malware float64 `json:"malware"`
	// Obfuscated is effort spent on hiding.
	Obfuscated float64 `json:"obfuscated"`
	// SecurityRisk is danger to the user, whatever the intent.
	SecurityRisk float64 `json:"security_risk"`
	Confidence   float64 `json:"confidence"`
}

// A Reason is something that raised or lowered the malware score.
type Reason struct {
	// ID is that of a rule, such as beacon/host, or of a circumstance, such as at-install.
	ID string `json:"id"`
	// Text is a phrase that starts with a capital, and has no full stop.
	Text string `json:"text"`
	// Weight is in log-odds: a sum of 0 is a score of 0.5, and one of 1.1 is 0.75.
	Weight float64 `json:"weight"`
}

// A Location is a range of source. Line and Column count from 1, Column in
// characters; Offset and Length are in bytes. Line is 0 for a whole file.
type Location struct {
	// File is relative to the package root.
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	// Layer, if not 0, is the ID of the decoded text that the position refers
	// to; File is then the file that the text came from.
	Layer int `json:"layer,omitempty"`
	// Artifact names the file of a release that has several.
	Artifact string `json:"artifact,omitempty"`
}

// A Finding is a rule that matched, placed where the harm happens.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Phase    Phase    `json:"phase"`
	// Trigger is left out of reports from before it existed.
	Trigger Trigger `json:"trigger,omitempty"`
	// Fingerprint survives moved lines.
	Fingerprint string `json:"fingerprint"`
	Message     string `json:"message"`
	Location
	// Scores are what this finding alone would give the package.
	Scores Scores `json:"scores"`
	// Trace leads from the trigger through the source to the sink.
	Trace []Step `json:"trace"`
}

// A Step is one place in a trace.
type Step struct {
	Location
	Label string `json:"label"`
	// Code is the source line, or a short window of a long one.
	Code string `json:"code"`
	// CodeColumn is where in Code the step starts, in characters from 1.
	CodeColumn int `json:"code_column"`
}

// A Capability is something that the package can do, harmful or not, at the
// first place where it does so in that phase.
type Capability struct {
	Name  string `json:"name"`
	Phase Phase  `json:"phase"`
	Location
}

// An Indicator is an address, path or command, decoded as the code would use it.
type Indicator struct {
	// Kind is url, host, ip, path or command.
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// A Layer is text that the package builds and then runs. Its Location is
// where that happens.
type Layer struct {
	ID int `json:"id"`
	// Decoders are in the order applied, and empty for text that was not encoded.
	Decoders []string `json:"decoders"`
	Location
	Text string `json:"text"`
	// Truncated says that Text is only the start of the layer.
	Truncated bool `json:"truncated,omitempty"`
}

// Coverage counts the files of one language that were read as code, or those that were not.
type Coverage struct {
	// Language is in lower case, such as python, c or rust. Compiled code is native, wasm or jvm.
	Language string `json:"language"`
	Read     bool   `json:"read"`
	Files    int    `json:"files"`
	Bytes    int64  `json:"bytes"`
}

// A Gap is something that was not judged.
type Gap struct {
	Cause Cause `json:"cause"`
	// Blocking says that source that could run went unread.
	Blocking bool `json:"blocking"`
	// File is empty when the gap concerns the whole target.
	File string `json:"file"`
	// Detail names the cause and the next step.
	Detail string `json:"detail"`
	// Artifact names the file of a release that has several.
	Artifact string `json:"artifact,omitempty"`
}
