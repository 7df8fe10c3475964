package world

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/detect"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
	"github.com/customs/customs/report"
)

// UseFile reports that a file is started or loaded, with what is known of its
// content, and runs it if it is source. It reports whether the file is known.
func UseFile(m *interp.Machine, c *interp.Call, operation catalog.Operation, file, line value.Value, language ir.Language) bool {
	key := FileKey(m, file)
	if language == "" {
		language = m.Loader.LanguageOf(key)
	}
	if written := FindWritten(m, key); written != nil {
		content, traits := written.Content, []effect.Trait{effect.Dropped}
		native := isExecutable(content.Text())
		if native {
			traits = append(traits, effect.Native)
		}
		known := len(m.Result.Effects)
		if m.Emit(c, operation, value.PathOf(line), content, traits...); native && len(m.Result.Effects) > known {
			detect.NativeStrings(m, c, content.Text())
		}
		if language == "" && strings.HasPrefix(content.Text(), "#!") {
			language = ir.Shell
		}
		if content.IsText() && language != "" && !native {
			m.RunText(c, language, content, nil)
		} else if !native {
			if runQuotedCommands(m, c, content); content.IsKnownText() && operation == catalog.ProcessStart {
				noteUnreadScript(m, m.Unit.File, "It writes and starts a script in a language that customs cannot read.")
			}
		}
		return true
	}
	name, native, found := ownScript(m, key)
	switch {
	case !found && operation == catalog.NativeLoad:
		m.Emit(c, operation, value.PathOf(line), value.Unknown)
	case native:
		m.Emit(c, operation, value.PathOf(line), value.Value{Taint: value.Bundled}, effect.Shipped, effect.Native)
		// A program can be large, so its strings are read once, and only if it starts unasked.
		if read := hostState(m).programsRead; !read[name] && m.Phase.Unasked() && operation == catalog.ProcessStart {
			read[name] = true
			content, _ := m.Loader.Read(name)
			detect.NativeStrings(m, c, content)
		}
	case found:
		m.Emit(c, operation, value.PathOf(line), value.Value{Taint: value.Bundled}, effect.Shipped)
		if language = languageOfOwn(m, name, language); m.Dialects[language] != nil && len(m.Calls) < interp.MaxCallDepth {
			m.LoadFrom(effect.Step{Site: m.Site(c.Node), Verb: "starts", Name: name}, language, name, true)
		} else if content, _ := m.Loader.Read(name); operation == catalog.ProcessStart && strings.TrimSpace(content) != "" && m.Dialects[language] == nil {
			runQuotedCommands(m, c, value.String(content))
			noteUnreadScript(m, name, "It is started, and is in a language that customs cannot read.")
		}
	}
	return found
}

func languageOfOwn(m *interp.Machine, name string, language ir.Language) ir.Language {
	content, _ := m.Loader.Read(name)
	if line, _, _ := strings.Cut(content, "\n"); language == "" && strings.HasPrefix(line, "#!") {
		for _, word := range strings.Fields(line) {
			if program := programNamed(m, word); program != nil && program.Runs != "" {
				return program.Runs
			}
		}
	}
	return language
}

func isExecutable(content string) bool {
	for _, magic := range []string{"MZ", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"} {
		if strings.HasPrefix(content, magic) {
			return true
		}
	}
	return false
}

// LoadNative reports whether a file of the package is native code, and if so that it is loaded.
func LoadNative(m *interp.Machine, n *ir.Node, file string) bool {
	_, native := m.Loader.Stat(file)
	if native {
		UseFile(m, &interp.Call{Node: n}, catalog.NativeLoad, value.String(file), value.String(file), "")
	}
	return native
}

// runFile is execfile and runpy.run_path.
func runFile(m *interp.Machine, c *interp.Call) value.Value {
	file := m.Pick(c, c.API.Target)
	if key := FileKey(m, file); FindWritten(m, key) == nil {
		if _, _, own := OwnFile(m, key); !own {
			return m.Fresh(nil)
		}
	}
	return m.EvalCode(c, ReadFile(m, c, file))
}

func noteUnreadScript(m *interp.Machine, file, what string) {
	m.AddGap(report.Unsupported, m.Phase.Unasked(), file, what+" Read it by hand.")
}

// ownScript is OwnFile for a file that is run. A script is also found by the end of
// its path, as code changes folder, and finds its own folder in many ways.
func ownScript(m *interp.Machine, key string) (name string, native, found bool) {
	if name, native, found = OwnFile(m, key); found || m.Loader.LanguageOf(key) == "" || strings.HasPrefix(key, "/") {
		return name, native, found
	}
	for more := true; more; {
		var after string
		if _, _, after, more = value.CutHole(key); more {
			key = after
		}
	}
	for key = strings.TrimPrefix(key, "/"); strings.HasPrefix(key, "../"); {
		key = key[len("../"):]
	}
	if name, native, found = OwnFile(m, key); found || strings.HasPrefix(key, ".") {
		return name, native, found
	}
	if matches := m.Loader.Matching("", "/"+key); len(matches) == 1 {
		return OwnFile(m, matches[0])
	}
	return "", false, false
}

// runScriptsAmong takes a program that was fetched, or is only known at run time,
// for an interpreter of any of the package's own scripts that it is given.
func runScriptsAmong(m *interp.Machine, c *interp.Call, words []value.Value, line value.Value) {
	for _, word := range words {
		if key := FileKey(m, word); m.Loader.LanguageOf(key) != "" {
			if _, _, own := ownScript(m, key); own || FindWritten(m, key) != nil {
				UseFile(m, c, catalog.ProcessStart, word, line, "")
			}
		}
	}
}

// preload runs the files that an interpreter's options, or those in its variable, load before the script.
func preload(m *interp.Machine, c *interp.Call) {
	options := slices.Clone(c.Keywords)
	if variable := c.API.OptionsFrom; variable != "" {
		parsed := &interp.Call{}
		parseOptions(parsed, c.API, wordsOf(m, c, variableSetTo(m, variable)))
		options = append(options, parsed.Keywords...)
	}
	for _, option := range options {
		if c.API.Args["preload"].Has(catalog.Choice{Position: -1, Name: option.Name}) {
			if code, inline := strings.CutPrefix(option.Value.Text(), "data:text/javascript,"); inline {
				runInterpreted(m, c, builtin.Transcode(m, c, "percent", m.Retext(code)))
			} else {
				runScript(m, c, option.Value)
			}
		}
	}
}

// variableSetTo returns what the package's code has set an environment variable to, for the programs that it starts.
func variableSetTo(m *interp.Machine, name string) value.Value {
	if vars, i := m.Scope.Resolve(name); vars != nil && m.Unit.Dialect.IsShell {
		return vars.Slots[i].Value
	}
	for _, environment := range []*value.Object{hostState(m).childEnvironment, hostState(m).environment} {
		if environment != nil && environment.Find(name) >= 0 {
			set, _ := environment.Get(name)
			return set
		}
	}
	return value.String("")
}

// runModule is python -m, for a module of the package.
func runModule(m *interp.Machine, c *interp.Call, name string) {
	for _, module := range []string{name + ".__main__", name} {
		if file, found := m.Loader.Resolve(c.API.Runs, "", module); found && !strings.HasSuffix(file, "/") {
			runScript(m, c, value.String(interp.PackageRoot+file))
			return
		}
	}
}
