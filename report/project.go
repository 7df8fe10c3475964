package report

import "time"

// Causes of gaps in what a project lists.
const (
	// Unlocked is what a dependency itself depends on, where no lockfile says.
	Unlocked Cause = "unlocked"
	// OtherEcosystem is packages of an ecosystem whose code is not read.
	OtherEcosystem Cause = "other-ecosystem"
	// ChangedSettings is a change to customs.toml or an installer's settings that was not obeyed.
	ChangedSettings Cause = "changed-settings"
)

// Project says how a package stands in the project that was audited.
type Project struct {
	// Uses are the places that list the package. For a report on a file of the
	// project itself, such as a broken lockfile, it is the place of the fault.
	Uses []Use `json:"uses"`
	// History is what added the package and removed it, oldest first, if that was asked for.
	History []Commit `json:"history,omitempty"`
	// Exceptions are those of customs.toml that apply to the report.
	Exceptions []Exception `json:"exceptions"`
	// Excused says that they cover all that would fail the run.
	Excused bool `json:"excused"`
	// Lift is the text for customs.toml that would excuse a failing package, once it is given a reason.
	Lift string `json:"lift,omitempty"`
	// Denied says who keeps the package out whatever its verdict, and why.
	Denied string `json:"denied,omitempty"`
	// Policy says why a failing package has no Lift.
	Policy string `json:"policy,omitempty"`
	// Precedent is set for a suspicious package whose former releases were judged too.
	Precedent *Precedent `json:"precedent,omitempty"`
	// Installs are the times that guard installed the package, oldest first, if its log was searched.
	Installs []Installation `json:"installs,omitempty"`
}

// A Precedent says how long a package has done what makes it suspicious.
type Precedent struct {
	// Since is the oldest version that was seen to do it all, and Published that version's date, if known.
	Since     string    `json:"since"`
	Published time.Time `json:"published,omitzero"`
	// Releases counts the former ones that do it. With 0, it is new.
	Releases int `json:"releases"`
	// Lacking is the release before those, which does not. It is left out if none was found.
	Lacking string `json:"lacking,omitempty"`
}

// An Installation is one guarded command that was given a package.
type Installation struct {
	Time    time.Time `json:"time"`
	Folder  string    `json:"folder"`
	Command string    `json:"command"`
}

// A Use is one place that lists a package.
type Use struct {
	// File is a lockfile, a manifest or an installed package's metadata. Line is 0 for all of it.
	File string `json:"file"`
	Line int    `json:"line"`
	// Workspace is the folder, relative to File's, of the part of the project that needs the package.
	Workspace string `json:"workspace"`
	// Chain is a shortest way from a direct dependency to the package, each as name@version.
	Chain []string `json:"chain"`
	// Kind, in a sweep, says in a word or two what kind of place File is, such as "npm's cache" or "extension".
	Kind string `json:"kind,omitempty"`
}

// A Commit is one that added a package to a file, or removed it.
type Commit struct {
	// Action is added or removed.
	Action  string `json:"action"`
	File    string `json:"file"`
	Hash    string `json:"hash"`
	Date    string `json:"date"`
	Subject string `json:"subject"`
}

// An Exception is the operator's leave for a package. It alters no verdict.
type Exception struct {
	Reason string `json:"reason"`
	// Rule or Gap, if set, is all that it covers.
	Rule string `json:"rule,omitempty"`
	Gap  Cause  `json:"gap,omitempty"`
	// Fingerprint, if set, is that of the one finding that it covers.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Expires is its last day, as 2006-01-02.
	Expires string `json:"expires,omitempty"`
	// File and Line say where it is written.
	File string `json:"file"`
	Line int    `json:"line"`
}
