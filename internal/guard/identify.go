package guard

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/guard/manager"
)

// managers returns those of every ecosystem, by name.
func managers() map[string]*manager.Manager {
	all := map[string]*manager.Manager{}
	for _, family := range ecosystems.ManagerFamilies() {
		maps.Copy(all, family.Managers())
	}
	return all
}

func launchers() (all []*manager.Launcher) {
	for _, family := range ecosystems.ManagerFamilies() {
		if family.Launcher != nil {
			all = append(all, family.Launcher)
		}
	}
	return all
}

// programs returns the commands that can be guarded.
func programs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(managers())), func(name string) bool { return managers()[name].Program == "" })
}

// shellPrograms returns every name by which a shell starts a manager.
func shellPrograms() []string {
	all := programs()
	for _, family := range ecosystems.ManagerFamilies() {
		all = append(all, family.OtherPrograms...)
	}
	return all
}

// Programs returns the managers that can be guarded, by the names that a shell knows them.
func Programs() []string { return slices.Sorted(slices.Values(shellPrograms())) }

// ShellVariable is set in a shell that has the functions of ShellInit.
const ShellVariable = "CUSTOMS_GUARDED_SHELL"

// identify returns a command's manager, and how many of its words start it.
func identify(command []string) (name string, length int, err error) {
	program, length := filepath.Base(command[0]), 1
	for _, extension := range []string{".exe", ".cmd"} {
		program = strings.TrimSuffix(strings.ToLower(program), extension)
	}
	var launched []string
	for _, l := range launchers() {
		if at := slices.Index(command, l.Flag); l.Pattern.MatchString(program) && at > 0 && at+1 < len(command) {
			program, length = command[at+1], at+2
		}
		launched = append(launched, fmt.Sprintf(" and %s %s %s", l.Programs[0], l.Flag, l.Manager))
	}
	for _, name := range programs() {
		if regexp.MustCompile("^(" + managers()[name].Program + ")$").MatchString(program) {
			return name, length, nil
		}
	}
	return "", 0, fmt.Errorf("%s is not a package manager that guard can cover: those are %s%s", program, strings.Join(programs(), ", "), strings.Join(launched, ""))
}

// ShellInit returns functions that put the guard before each manager, for fish or for a POSIX shell.
func ShellInit(fish bool) string {
	// Where a name is also an alias, bash and zsh need the keyword, which other shells lack.
	const define = `eval "${BASH_VERSION:+function }${ZSH_VERSION:+function }"'%[1]s() { `
	always, forLauncher := define+`customs guard -- %[1]s "$@"; }'`+"\n",
		define+`if [ "${1-} ${2-}" = "%[2]s" ]; then customs guard -- %[1]s "$@"; else command %[1]s "$@"; fi; }'`+"\n"
	export := "export %s=1\n"
	if fish {
		export = "set -gx %s 1\n"
		always, forLauncher = "function %[1]s; customs guard -- %[1]s $argv; end\n",
			"function %[1]s; if test \"$argv[1..2]\" = '%[2]s'; customs guard -- %[1]s $argv; else; command %[1]s $argv; end; end\n"
	}
	script := "# These run each package manager under customs guard. \"command npm\" runs one without.\n"
	script += fmt.Sprintf(export, ShellVariable)
	for _, program := range shellPrograms() {
		script += fmt.Sprintf(always, program)
	}
	for _, l := range launchers() {
		for _, program := range l.Programs {
			script += fmt.Sprintf(forLauncher, program, l.Flag+" "+l.Manager)
		}
	}
	return script
}
