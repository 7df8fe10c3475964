// Package manager is what guard and each ecosystem share about package managers:
// the table of a manager's verbs and flags, its command line, and its project's files.
package manager

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Mode is how one of a manager's verbs is covered.
type Mode string

// The modes.
const (
	// Pass installs nothing.
	Pass Mode = "pass"
	// Frozen installs a lockfile as it is, Install first brings it up to date, Edit
	// also changes the manifest, and Lock only writes the lockfile.
	Frozen  Mode = "frozen"
	install Mode = "install"
	Edit    Mode = "edit"
	Lock    Mode = "lock"
	// Gated has no lockfile, and goes through the gate. So does Run, whose first
	// operand is a package to run and the rest its arguments.
	Gated Mode = "gated"
	Run   Mode = "run"
	// SyncAndRun is Install, followed by a program of the project.
	SyncAndRun Mode = "sync-and-run"
	// Refused is for a verb that could pass for a script's name. Any unknown one is refused too.
	Refused Mode = "refused"
)

// A Manager is an entry of an ecosystem's managers.yaml.
type Manager struct {
	// Program is a pattern for the command's name.
	Program string
	*Family `yaml:"-"`
	// Ignores starts the variables of another installer, whose settings this one does not follow.
	Ignores string
	// PlainProject says that it fills in no variable in a project's settings, so neither may guard.
	PlainProject bool `yaml:"plain-project"`
	// Manifests are the files that it may edit. The first marks a project.
	Manifests, Lockfiles Words
	// Superseded maps a lockfile to the one that it reads instead, if both are there.
	Superseded map[string]string
	// Verbs holds (none) for no verb, and (any) for a program without verbs.
	Verbs map[Mode]Words
	// Printing are the verbs whose output is a result, and TakesLists those whose operands are requirements files.
	Printing   Words
	TakesLists Words `yaml:"takes-lists"`
	// Reading are the verbs that install nothing unless they are given an operand or a Writing flag.
	Reading Words
	// Starting are the verbs that install nothing, but start any program.
	Starting Words
	// RunsScripts says that the name of a script or file is a verb too.
	RunsScripts bool `yaml:"runs-scripts"`
	Flags       FlagTable
	// FlagsFollow says that it reads flags even after the package to run, and FlagsFirst only before the verb.
	FlagsFollow bool `yaml:"flags-follow"`
	FlagsFirst  bool `yaml:"flags-first"`
	// RefusedSettings is a pattern for settings under which it cannot be covered.
	RefusedSettings string `yaml:"refused-settings"`
	// RefusedVariables name a project in place of the current one.
	RefusedVariables Words `yaml:"refused-variables"`
	// ListVariables name further requirements files.
	ListVariables Words `yaml:"list-variables"`
	// ExactFolder says that a folder which a flag names, or which has node_modules, is a project even without a manifest.
	ExactFolder bool `yaml:"exact-folder"`
	// FrozenWhen says when an install needs no rehearsal: by default with a frozen flag,
	// with "ci" in CI too, with "locked" if there is a lockfile, or "never".
	FrozenWhen string `yaml:"frozen-when"`
	// GatedSteps are those of "resolve" and "install" that go through the gate in a project.
	// With "cooled-install", the install does under a cooldown.
	GatedSteps Words `yaml:"gated-steps"`
	// KeepsPaths says that it writes the path of a dependency as it was given, even in a copy of the project.
	KeepsPaths bool `yaml:"keeps-paths"`
	// Emptying are the verbs that start by removing all that is installed, unless they have a Partial flag.
	Emptying Words
	// Rebuilding are the verbs that run the scripts of what is already installed.
	Rebuilding Words
	// RunsInstalled says that its Run verbs take a package that is already installed, if there is one.
	RunsInstalled bool `yaml:"runs-installed"`
	// KeepAddresses says that it writes the addresses in a listing into its lockfile.
	KeepAddresses bool `yaml:"keep-addresses"`

	// Pass, Run and Frozen apply in those modes. Rehearse makes a verb write the lockfile and run
	// nothing. Gate points it at the gate, and Uncached hides its cache.
	Pass, Run, Frozen, Rehearse, Gate, Uncached Setup
	// GateInstall is added to Gate for the install of a lockfile that has been judged.
	GateInstall Setup `yaml:"gate-install"`
	// These close other ways to fetch code: in a rehearsal, in the install after it, and without a lockfile.
	SealResolve Setup `yaml:"seal-resolve"`
	SealInstall Setup `yaml:"seal-install"`
	SealGate    Setup `yaml:"seal-gate"`
	// Records are further files and folders of a project that it writes.
	Records Words
	// Traces are files beside a lockfile, or below, that repeat its addresses.
	Traces Words
	// Lock is the verb that rehearses an install, if that cannot rehearse itself.
	// Install follows an edit, or Prune a removal, and Freeze keeps either to the lockfile.
	Lock, Install, Prune, Freeze Words
	// InstallFlags are flags of an edit that the Install verb has another name for.
	InstallFlags map[string]string `yaml:"install-flags"`
	// FrozenEditSkipsLock says that an edit with a frozen flag changes only the manifest.
	FrozenEditSkipsLock bool `yaml:"frozen-edit-skips-lock"`
	// Repeated are the edits that it must make again itself, once their rehearsal has been judged.
	Repeated         Words
	RegistryVariable string `yaml:"registry-variable"`
	// ScopeFlag points an npm scope at the gate.
	ScopeFlag string `yaml:"scope-flag"`
	// Hint is said when it fails.
	Hint string

	// Trees are patterns for the places it installs to, beyond the usual ones.
	// GlobalTree makes it print the place for global packages.
	Trees      Words
	GlobalTree Words `yaml:"global-tree"`
	// Environment makes it print the folder of the project's environment.
	Environment Words
	// Seeded are the packages that it puts in a new environment from its own files.
	Seeded Words
}

// A FlagTable sorts the flags that matter. Any other is passed on as it is.
type FlagTable struct {
	// These take a value: anything, the project's folder, the place to install to, the main index,
	// a further one, a folder of archives, a requirements file, and a package.
	Valued, Folder, Target, Index Words
	ExtraIndex                    Words `yaml:"extra-index"`
	Links, List, Spec             Words
	// Switches take no value, and so may come before the verb.
	Switches Words
	// These change the mode.
	Global, Frozen, Thawed Words
	LockOnly               Words `yaml:"lock-only"`
	// Resolving go only to the Lock verb, and Installing also to the Install verb.
	Resolving, Installing Words
	Refused               Words
	// Writing make a Reading verb change the project.
	Writing Words
	// Partial keep an install to a part of the project, or from changing it.
	Partial Words
}

// CommonSwitches mean the same to every manager.
var CommonSwitches = Words{"-q", "--quiet", "-s", "--silent", "-v", "--verbose", "-V", "--version", "-h", "--help"}

func (t *FlagTable) takesValue(flag string) bool {
	return slices.ContainsFunc([]Words{t.Valued, t.Folder, t.Target, t.Index, t.ExtraIndex, t.Links, t.List, t.Spec},
		func(list Words) bool { return list.Has(flag) })
}

func (t *FlagTable) isSwitch(flag string) bool {
	return CommonSwitches.Has(flag) || t.Switches.Has(flag) || t.Global.Has(flag) || strings.HasPrefix(flag, "--no-")
}

// A Setup is arguments and variables to add. An empty value unsets a variable.
type Setup struct {
	Args Words
	Env  map[string]string
}

// Words are written in a table as one text, parted by spaces.
type Words []string

// Has reports whether word is among them.
func (w Words) Has(word string) bool { return slices.Contains(w, word) }

// UnmarshalYAML splits the text.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	*w = strings.Fields(node.Value)
	return nil
}
