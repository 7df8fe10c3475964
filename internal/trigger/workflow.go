package trigger

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/report"
)

const (
	inJob = setsUp + " " + string(effect.InJob)
	// allSecrets is the variable by which the catalog knows toJSON(secrets).
	allSecrets = "ALL_REPOSITORY_SECRETS"
)

var workflows = Trigger{
	Files:        []string{".github/workflows/*.y*ml", ".gitea/workflows/*.y*ml", ".forgejo/workflows/*.y*ml"},
	InRepository: true,
	Phase:        report.Call, Traits: inJob,
	When: "the workflow runs this step",
	Read: fromYAML(func(root *document.Node, add addCommand) {
		for _, job := range root.Members("jobs") {
			shell := cmp.Or(job.Text("defaults", "run", "shell"), root.Text("defaults", "run", "shell"))
			if shell == "" && strings.HasPrefix(job.Text("runs-on"), "windows") {
				shell = "pwsh"
			}
			if !(steps{shell: shell, job: job, workflow: root}).addAll(job.Items("steps"), add) {
				return
			}
		}
	}),
}

// steps hold what the steps of one job, or of a composite Action, have in common.
type steps struct {
	shell         string
	job, workflow *document.Node
	// folder is the Action's, from the root of the package.
	folder string
}

// A stepLanguage says how a script is started, and how it sets a variable to a text in double quotes.
type stepLanguage struct{ start, assignment string }

var stepLanguages = map[string]stepLanguage{
	"":           {"eval", `%s="%s"`},
	"python":     {"python3 -c", `__import__("os").environ["%s"] = "%s"`},
	"node":       {"node -e", `process.env["%s"] = "%s";`},
	"pwsh":       {"pwsh -Command", `$env:%s = "%s"`},
	"powershell": {"pwsh -Command", `$env:%s = "%s"`},
	"cmd":        {"cmd /c", `set %s=%s`},
}

// addAll writes each step as the command that the runner would start, and reports whether there is room for more.
func (s steps) addAll(all []*document.Node, add addCommand) bool {
	for _, step := range all {
		script, shell := step.Get("run"), cmp.Or(step.Text("shell"), s.shell)
		if strings.Contains(strings.ToLower(step.Text("uses")), "/github-script@") {
			script, shell = step.Get("with", "script"), "node"
		}
		if script.Text() == "" {
			continue
		}
		program, _ := cutWord(shell)
		language := cmp.Or(stepLanguages[strings.TrimRight(program, "0123456789.")], stepLanguages[""])
		var code strings.Builder
		for _, variable := range s.variablesNamedBy(step, script.Text()) {
			// Quotes could end the assignment.
			value := expression().ReplaceAllStringFunc(variable.Text(), withoutQuotes)
			fmt.Fprintf(&code, language.assignment+"\n", variable.Key, quoteEscaper.Replace(value))
		}
		if language == stepLanguages[""] {
			code.WriteString(withOutputLogged(script.Text()))
		} else {
			code.WriteString(script.Text())
		}
		if !add(language.start+` "`+s.interpolated(code.String())+`"`, script) {
			return false
		}
	}
	return true
}

// variablesNamedBy returns those that are set for a step and stand in its script.
func (s steps) variablesNamedBy(step *document.Node, script string) (variables []*document.Node) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(notInName().Split(script, -1)))) {
		if variable := cmp.Or(step.Get("env", name), s.job.Get("env", name), s.workflow.Get("env", name)); variable != nil {
			variables = append(variables, variable)
		}
	}
	return variables
}

var (
	expression   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\$\{\{.*?\}\}`) })
	wholeSecrets = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bsecrets\s*(\)|\.\s*\*|\}\})`) })
	notInName    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\W+`) })

	quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", " ")
	textEscaper  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "`", "\\`", "$", `\$`)
)

func withoutQuotes(text string) string { return strings.ReplaceAll(text, `"`, "") }

// interpolated escapes a script for double quotes. Its expressions become variables, as the
// runner also fills them in before the script is parsed.
func (s steps) interpolated(script string) string {
	var out strings.Builder
	script = strings.NewReplacer("${GITHUB_ACTION_PATH}", "${{github.action_path}}", "$GITHUB_ACTION_PATH", "${{github.action_path}}").Replace(script)
	from := 0
	for _, at := range expression().FindAllStringIndex(script, -1) {
		out.WriteString(textEscaper.Replace(script[from:at[0]]) + s.variableFor(strings.ToLower(script[at[0]:at[1]])))
		from = at[1]
	}
	return out.String() + textEscaper.Replace(script[from:])
}

// variableFor names an expression after its words, by which the catalog tells a secret.
func (s steps) variableFor(expression string) string {
	name := strings.ToUpper(strings.Trim(notInName().ReplaceAllString(expression, "_"), "_"))
	switch {
	case wholeSecrets().MatchString(expression):
		name = allSecrets
	case name == "GITHUB_ACTION_PATH":
		return textEscaper.Replace(strings.TrimSuffix("./"+s.folder, "/"))
	case name == "GITHUB_WORKSPACE":
		return "."
	case name == "TOJSON_ENV":
		return "$(printenv)"
	case name == "" || name[0] <= '9':
		name = "EXPRESSION"
	}
	return "${" + name + "}"
}

// SharedWorkflows returns the steps of the workflows that other repositories can call.
func SharedWorkflows(members artifact.Members) (found Found) {
	for _, m := range members {
		if workflows.hasAny([]string{strings.ToLower(m.Name)}) && strings.Contains(found.text(m.File), "workflow_call") {
			found.read(workflows, m.File)
		}
	}
	return found
}
