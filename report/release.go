package report

import "time"

// A Release is what the registry says of a package. Fields that it did not
// give, or was not asked for, are left out.
type Release struct {
	// Registry is the address that listed it, without credentials.
	Registry  string    `json:"registry,omitempty"`
	Published time.Time `json:"published,omitzero"`
	Publisher string    `json:"publisher,omitempty"`
	// Provenance says that the registry offers an attestation of the build. It is not verified.
	Provenance bool `json:"provenance,omitempty"`
	// Commit is the one that was judged, where a version is a tag or a branch of a repository.
	Commit string `json:"commit,omitempty"`
}

// A Profile is what a package declares and contacts, harmful or not. It is
// what two versions are compared by, with their findings and capabilities.
type Profile struct {
	EntryPoints  []EntryPoint `json:"entry_points,omitempty"`
	Dependencies []Dependency `json:"dependencies,omitempty"`
	// Addresses are the hosts that the code contacts, sorted.
	Addresses []string `json:"addresses,omitempty"`
}

// An EntryPoint is a hook or a command: code that is started without being imported.
type EntryPoint struct {
	Phase Phase  `json:"phase"`
	File  string `json:"file"`
	// Trigger says what runs it.
	Trigger string `json:"trigger"`
	// Code is set where File declares a command or function, and is not run whole.
	Code string `json:"code,omitempty"`
}

// A Dependency is a package that is installed along with this one.
type Dependency struct {
	Name string `json:"name"`
	// Spec is the range or address, as declared.
	Spec string `json:"spec"`
}

// A Signal is a circumstance that supports findings, and makes no verdict alone.
type Signal struct {
	Kind   SignalKind `json:"kind"`
	Detail string     `json:"detail"`
	// Claimed is what an archive calls itself, if it is listed as something else. Detail says it too.
	Claimed Package `json:"-"`
}

// A SignalKind says what was noticed.
type SignalKind string

// The kinds of signal. Later releases may add more.
const (
	SimilarName      SignalKind = "similar-name"
	YoungRelease     SignalKind = "young-release"
	MetadataMismatch SignalKind = "metadata-mismatch"
	// Namesake is an advisory on a public package that this one may only share a name with.
	Namesake SignalKind = "advisory-namesake"
	// MovedTag is an Action's tag that stands for another commit than it did.
	MovedTag SignalKind = "moved-tag"
	// The rest come from a comparison with a former version.
	NewHook        SignalKind = "new-hook"
	NewDependency  SignalKind = "new-dependency"
	NewPublisher   SignalKind = "new-publisher"
	LostProvenance SignalKind = "lost-provenance"
)

// AdvisoryRule is the rule of a finding that comes from known-malware data.
const AdvisoryRule = "advisory/known-malware"

// ChangeRule is what an exception and SARIF call a change that fails the run.
const ChangeRule = "change/new-behaviour"

// Advisories is the outcome of a look-up in the known-malware data.
type Advisories struct {
	// Updated is when the data was last brought up to date.
	Updated time.Time  `json:"updated"`
	Matches []Advisory `json:"matches"`
}

// An Advisory is a record that lists the package as malware.
type Advisory struct {
	// ID is that of an OSV record, or the file and line of an imported list.
	ID      string `json:"id"`
	Summary string `json:"summary"`
}

// A Change is how a package differs from a former version.
type Change struct {
	// Target, Package and Verdict are those of the former version.
	Target  string  `json:"target"`
	Package Package `json:"package"`
	Verdict Verdict `json:"verdict"`
	// Gaps are the former version's blocking ones. If there are any, what is
	// listed as added may be old.
	Gaps []Gap `json:"gaps"`
	Bump Bump  `json:"bump"`
	// Weight says how much the change deserves a look. It is left out if nothing was added.
	Weight Severity `json:"weight,omitempty"`
	// Fails says that the weight is at or above --fail-on-change.
	Fails bool      `json:"fails,omitempty"`
	Added Behaviour `json:"added"`
	// Removed is empty if the report is not complete.
	Removed Behaviour `json:"removed"`
}

// Behaviour is what one version has and the other lacks. Its lists are never null in JSON.
type Behaviour struct {
	Findings     []Finding    `json:"findings"`
	Capabilities []Capability `json:"capabilities"`
	EntryPoints  []EntryPoint `json:"entry_points"`
	Dependencies []Dependency `json:"dependencies"`
	Addresses    []string     `json:"addresses"`
	// Indicators are those of the findings.
	Indicators []Indicator `json:"indicators"`
}

// Empty reports whether nothing is listed.
func (b Behaviour) Empty() bool {
	return len(b.Findings)+len(b.Capabilities)+len(b.EntryPoints)+len(b.Dependencies)+len(b.Addresses) == 0
}

// A Bump is the first number in which two versions differ.
type Bump string

// The bumps. Patch also stands for versions that are the same.
const (
	Major       Bump = "major"
	Minor       Bump = "minor"
	Patch       Bump = "patch"
	UnknownBump Bump = "unknown"
)
