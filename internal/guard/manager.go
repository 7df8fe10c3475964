package guard

import (
	"bytes"
	_ "embed"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/customs/customs/report"
)

// A mode is how one of a manager's verbs is covered.
type mode string

const (
	// pass installs nothing.
	pass mode = "pass"
	// frozen installs a lockfile as it is, install first brings it up to date, edit
	// also changes the manifest, and lock only writes the lockfile.
	frozen  mode = "frozen"
	install mode = "install"
	edit    mode = "edit"
	lock    mode = "lock"
	// gated has no lockfile, and goes through the gate. So does run, whose first
	// operand is a package to run and the rest its arguments.
	gated mode = "gated"
	run   mode = "run"
	// syncAndRun is install, followed by a program of the project.
	syncAndRun mode = "sync-and-run"
	// refused is for a verb that could pass for a script's name. Any unknown one is refused too.
	refused mode = "refused"
)

// A manager is an entry of managers.yaml.
type manager struct {
	// Program is a pattern for the command's name.
	Program   string
	Ecosystem report.Ecosystem
	// Ignores starts the variables of another installer, whose settings this one does not follow.
	Ignores string
	// PlainProject says that it fills in no variable in a project's settings, so neither may guard.
	PlainProject bool `yaml:"plain-project"`
	// Manifests are the files that it may edit. The first marks a project.
	Manifests, Lockfiles words
	// Verbs holds (none) for no verb, and (any) for a program without verbs.
	Verbs map[mode]words
	// Printing are the verbs whose output is a result, and TakesLists those whose operands are requirements files.
	Printing   words
	TakesLists words `yaml:"takes-lists"`
	// Starting are the verbs that install nothing, but start any program.
	Starting words
	// RunsScripts says that the name of a script or file is a verb too.
	RunsScripts bool `yaml:"runs-scripts"`
	Flags       flagTable
	// FlagsFollow says that it reads flags even after the package to run, and FlagsFirst only before the verb.
	FlagsFollow bool `yaml:"flags-follow"`
	FlagsFirst  bool `yaml:"flags-first"`
	// RefusedSettings is a pattern for settings under which it cannot be covered.
	RefusedSettings string `yaml:"refused-settings"`
	// RefusedVariables name a project in place of the current one.
	RefusedVariables words `yaml:"refused-variables"`
	// ListVariables name further requirements files.
	ListVariables words `yaml:"list-variables"`
	// ExactFolder says that a folder which a flag names, or which has node_modules, is a project even without a manifest.
	ExactFolder bool `yaml:"exact-folder"`
	// FrozenWhen says when an install needs no rehearsal: by default with a frozen flag,
	// with "ci" in CI too, with "locked" if there is a lockfile, or "never".
	FrozenWhen string `yaml:"frozen-when"`
	// GatedSteps are those of "resolve" and "install" that go through the gate in a project.
	// With "cooled-install", the install does under a cooldown.
	GatedSteps words `yaml:"gated-steps"`
	// InScratch says that it rehearses in a copy of the project.
	InScratch bool `yaml:"in-scratch"`
	// KeepAddresses says that it writes the addresses in a listing into its lockfile.
	KeepAddresses bool `yaml:"keep-addresses"`

	// Pass, Run and Frozen apply in those modes. Rehearse makes a verb write the lockfile and run
	// nothing. Gate points it at the gate, and Uncached hides its cache.
	Pass, Run, Frozen, Rehearse, Gate, Uncached setup
	// These close other ways to fetch code: in a rehearsal, in the install after it, and without a lockfile.
	SealResolve setup `yaml:"seal-resolve"`
	SealInstall setup `yaml:"seal-install"`
	SealGate    setup `yaml:"seal-gate"`
	// Records are files of its own that a rehearsal must not change.
	Records words
	// Lock is the verb that rehearses an install, if that cannot rehearse itself.
	// Install follows an edit, or Prune a removal, and Freeze keeps either to the lockfile.
	Lock, Install, Prune, Freeze words
	// Repeated are the edits that it must make again itself, once their rehearsal has been judged.
	Repeated         words
	RegistryVariable string `yaml:"registry-variable"`
	// ScopeFlag points an npm scope at the gate.
	ScopeFlag string `yaml:"scope-flag"`
	// Hint is said when it fails.
	Hint string

	// Trees are patterns for the places it installs to, beyond the usual ones.
	// GlobalTree makes it print the place for global packages.
	Trees      words
	GlobalTree words `yaml:"global-tree"`
	// Seeded are the packages that it puts in a new environment from its own files.
	Seeded words
}

// A flagTable sorts the flags that matter. Any other is passed on as it is.
type flagTable struct {
	// These take a value: anything, the project's folder, the place to install to, the main index,
	// a further one, a folder of archives, a requirements file, and a package.
	Valued, Folder, Target, Index words
	ExtraIndex                    words `yaml:"extra-index"`
	Links, List, Spec             words
	// Switches take no value, and so may come before the verb.
	Switches words
	// These change the mode.
	Global, Frozen, Thawed words
	LockOnly               words `yaml:"lock-only"`
	// Resolving go only to the Lock verb, and Installing also to the Install verb.
	Resolving, Installing words
	Refused               words
}

// commonSwitches mean the same to every manager.
var commonSwitches = words{"-q", "--quiet", "-s", "--silent", "-v", "--verbose", "-V", "--version", "-h", "--help"}

func (t *flagTable) takesValue(flag string) bool {
	return slices.ContainsFunc([]words{t.Valued, t.Folder, t.Target, t.Index, t.ExtraIndex, t.Links, t.List, t.Spec},
		func(list words) bool { return list.has(flag) })
}

func (t *flagTable) isSwitch(flag string) bool {
	return commonSwitches.has(flag) || t.Switches.has(flag) || t.Global.has(flag) || strings.HasPrefix(flag, "--no-")
}

// A setup is arguments and variables to add. An empty value unsets a variable.
type setup struct {
	Args words
	Env  map[string]string
}

type words []string

func (w words) has(word string) bool { return slices.Contains(w, word) }

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	*w = strings.Fields(node.Value)
	return nil
}

//go:embed managers.yaml
var managersFile []byte

var managers = sync.OnceValue(func() (table map[string]*manager) {
	decoder := yaml.NewDecoder(bytes.NewReader(managersFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&table); err != nil {
		panic(err) // the file is embedded, and tested
	}
	return table
})

// programs returns the commands that can be guarded.
func programs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(managers())), func(name string) bool { return managers()[name].Program == "" })
}

var pythonProgram = regexp.MustCompile(`^(python|pypy|py)[\d.]*$`)

// identify returns a command's manager, and how many of its words start it.
func identify(command []string) (name string, length int, err error) {
	program, length := filepath.Base(command[0]), 1
	for _, extension := range []string{".exe", ".cmd"} {
		program = strings.TrimSuffix(strings.ToLower(program), extension)
	}
	if at := slices.Index(command, "-m"); pythonProgram.MatchString(program) && at > 0 && at+1 < len(command) {
		program, length = command[at+1], at+2
	}
	for _, name := range programs() {
		if regexp.MustCompile("^(" + managers()[name].Program + ")$").MatchString(program) {
			return name, length, nil
		}
	}
	return "", 0, fmt.Errorf("%s is not a package manager that guard can cover: those are %s and python -m pip", program, strings.Join(programs(), ", "))
}

// ShellInit returns functions that put the guard before each manager, for fish or for a POSIX shell.
func ShellInit(fish bool) string {
	// Where a name is also an alias, bash and zsh need the keyword, which other shells lack.
	const define = `eval "${BASH_VERSION:+function }${ZSH_VERSION:+function }"'%[1]s() { `
	always, forPip := define+`customs guard -- %[1]s "$@"; }'`+"\n",
		define+`if [ "${1-} ${2-}" = "-m pip" ]; then customs guard -- %[1]s "$@"; else command %[1]s "$@"; fi; }'`+"\n"
	if fish {
		always, forPip = "function %[1]s; customs guard -- %[1]s $argv; end\n",
			"function %[1]s; if test \"$argv[1..2]\" = '-m pip'; customs guard -- %[1]s $argv; else; command %[1]s $argv; end; end\n"
	}
	script := "# These run each package manager under customs guard. \"command npm\" runs one without.\n"
	for _, program := range append(programs(), "pip3") {
		script += fmt.Sprintf(always, program)
	}
	return script + fmt.Sprintf(forPip, "python") + fmt.Sprintf(forPip, "python3")
}
