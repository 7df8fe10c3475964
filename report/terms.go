package report

import "slices"

// A Verdict is the conclusion about a package.
type Verdict string

// The verdicts, mildest first.
const (
	Clean      Verdict = "clean"
	Incomplete Verdict = "incomplete"
	Suspicious Verdict = "suspicious"
	Malicious  Verdict = "malicious"
)

// The malware scores at which the verdicts start.
const (
	SuspiciousFrom = 0.5
	MaliciousFrom  = 0.75
)

var verdicts = []Verdict{Clean, Incomplete, Suspicious, Malicious}

// VerdictFor returns the verdict that a malware score stands for.
func VerdictFor(malware float64, complete bool) Verdict {
	switch {
	case malware >= MaliciousFrom:
		return Malicious
	case malware >= SuspiciousFrom:
		return Suspicious
	case !complete:
		return Incomplete
	}
	return Clean
}

// AtLeast reports whether v is as bad as other, or worse.
func (v Verdict) AtLeast(other Verdict) bool {
	return slices.Index(verdicts, v) >= slices.Index(verdicts, other)
}

// A Phase says when code runs.
type Phase string

// The phases, earliest first.
const (
	// Install code runs while the package is built or installed.
	Install Phase = "install"
	// Startup code runs at every start of the interpreter.
	Startup Phase = "startup"
	// Import code runs when the package is loaded.
	Import Phase = "import"
	// Call code runs only when the user calls it.
	Call Phase = "call"
	// Unreached code is not installed, or is a test or example that nothing loads.
	Unreached Phase = "unreached"
)

// Phases lists the phases, earliest first.
func Phases() []Phase { return []Phase{Install, Startup, Import, Call, Unreached} }

// Before reports whether code in p runs with less doing of the user's than code in other.
func (p Phase) Before(other Phase) bool {
	return slices.Index(Phases(), p) < slices.Index(Phases(), other)
}

// Unasked reports whether code in p runs without the user calling it.
func (p Phase) Unasked() bool { return p == Install || p == Startup || p == Import }

// A Trigger says who starts code. It is finer than a Phase.
type Trigger string

// The triggers, from the least to the most doing of the user's.
const (
	// Unasked code runs at install, start-up or import, or as a plug-in that a tool loads by itself.
	Unasked Trigger = "unasked"
	// Launch code runs on every start of one of the package's commands.
	Launch Trigger = "launch"
	// Request code runs for one subcommand, option, route or event that the user picks.
	Request Trigger = "request"
	// API code runs when a program calls it, or belongs to code that nothing loads.
	API Trigger = "api"
)

// Severity says how much harm a finding would do.
type Severity string

// The severities, mildest first.
const (
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// An Ecosystem is a kind of package.
type Ecosystem string

// The ecosystems.
const (
	PyPI Ecosystem = "pypi"
	NPM  Ecosystem = "npm"

	// Skill is instructions and scripts for a coding agent, and VSCode an extension of that editor or its forks.
	Skill  Ecosystem = "skill"
	VSCode Ecosystem = "vscode"
	// Action is a GitHub Action, and Repository a source tree that holds no package.
	Action     Ecosystem = "action"
	Repository Ecosystem = "repository"
)

// A Decider says what settled the verdict.
type Decider string

// The deciders.
const (
	ByAnalysis Decider = "analysis"
	ByModel    Decider = "model"
	ByAdvisory Decider = "advisory"
)

// A Cause says why something was not judged.
type Cause string

// The causes of gaps. Later releases may add more.
const (
	// Unreadable is a target or file that is missing or could not be opened.
	Unreadable Cause = "unreadable"
	// Empty is a target with nothing in it to judge.
	Empty Cause = "empty"
	// Corrupt is a truncated or damaged archive.
	Corrupt   Cause = "corrupt"
	Encrypted Cause = "encrypted"
	// Unsupported is a format or language that cannot be read.
	Unsupported Cause = "unsupported"
	// Limit is input past a limit on bytes, files or nesting.
	Limit Cause = "limit"
	// Conflict is an archive that two readers could unpack differently.
	Conflict Cause = "archive-conflict"
	// Link is a symbolic or hard link that was not followed.
	Link Cause = "link"
	// BadManifest is package metadata that could not be parsed.
	BadManifest Cause = "bad-manifest"
	// BadSyntax is source that was read around a syntax error.
	BadSyntax Cause = "bad-syntax"
	// NativeCode is a compiled executable or library.
	NativeCode Cause = "native-code"
	// Bytecode is compiled Python, of which only names and constants are read.
	Bytecode Cause = "bytecode"
	// DynamicCode is code made at run time from text that could not be worked out.
	DynamicCode Cause = "dynamic-code"
	// Budget is code that took more steps or bytes than the analysis allows.
	Budget Cause = "budget"
	// Interrupted is a scan that timed out or was cancelled.
	Interrupted Cause = "interrupted"
	// Unavailable is a release that could not be fetched.
	Unavailable Cause = "unavailable"
	// HashMismatch is an archive other than the one that the lockfile or the registry promised.
	HashMismatch Cause = "hash-mismatch"
	// Internal is a fault in customs itself.
	Internal Cause = "internal-error"
)
