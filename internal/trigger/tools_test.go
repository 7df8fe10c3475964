package trigger

import (
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
)

func start(line string, files map[string]string) Found {
	fields := strings.Fields(line)
	tools := NewTools(artifact.MembersOf(artifact.FromFiles("p", files)), func(string) ir.Language { return ir.JavaScript })
	return tools.Started(fields[0], fields[1:], "")
}

func TestCommandsOfBuildFiles(t *testing.T) {
	const makefile = "V != a\nX = c\nall: $(X)\n\t@b \\\n$$HOME\nc: ; d $(shell e)\nrelease:\n\tf\n"
	for _, c := range []struct {
		line, file, text string
		want             []string
	}{
		{"make", "Makefile", makefile, []string{"a", "e", "b  $HOME", "d $( e )"}},
		{"make release", "Makefile", "all:\nrelease:\n\tf\n", []string{"f"}},
		{"make -f x.txt", "x.txt", "ifdef A\nC = a\nelse\nC = b\nendif\nall:\n\t$(C)\n", []string{"b", "a"}},
		{"make", "Makefile", "define run\n@a\nendef\nall: x.o\n%.o: %.c\n\t$(call run,1)\n", []string{"a"}},
		{"cmake", "CMakeLists.txt", "set(A a \"b c\") # execute_process(COMMAND no)\nEXECUTE_PROCESS(COMMAND ${A} COMMAND d $ENV{E} OUTPUT_QUIET)", []string{`a "b c" | d ${E}`}},
		{"cmake", "CMakeLists.txt", "add_custom_target(x ALL ${Python_EXECUTABLE} a)\nadd_custom_target(y COMMAND no)\ninstall(CODE [[execute_process(COMMAND b)]])", []string{"python a", "b"}},
		{"meson", "meson.build", "py = import('python').find_installation()\nif run_command(py, meson.current_source_dir() / 'a' + '.py', check: true).returncode() != 0\nendif", []string{"python3 ./a.py"}},
		{"meson", "meson.build", "c = ['a'] + ['@INPUT@']\ncustom_target('t', input: files('b'), command: c)\nrun_target('r', command: 'no')", []string{"a b"}},
	} {
		found := start(c.line, map[string]string{c.file: c.text})
		var got []string
		for _, entry := range found.Entries {
			got = append(got, entry.Code)
		}
		if !slices.Equal(got, c.want) || len(found.Gaps) > 0 {
			t.Errorf("%s: got %q and %v, want %q", c.text, got, found.Gaps, c.want)
		}
	}
}

func TestBuildFilesThatExplodeLeaveAGap(t *testing.T) {
	for line, files := range map[string]map[string]string{
		"make":  {"Makefile": "all:\n\t" + strings.Repeat("$(if ", 100) + strings.Repeat(")", 100)},
		"cmake": {"CMakeLists.txt": "set(A xxxxxxxx)\n" + strings.Repeat("set(A \"${A}${A}\")\n", 64)},
		"meson": {"meson.build": "a = 'xxxxxxxx'\n" + strings.Repeat("a = a + a\n", 64)},
	} {
		if gaps := start(line, files).Gaps; len(gaps) == 0 || !gaps[0].Blocking {
			t.Errorf("%s: got %v", line, gaps)
		}
	}
}

func TestEachToolHasItsReader(t *testing.T) {
	for name, tool := range toolsByProgram() {
		if len(tool.Files) == 0 || tool.Reader != "" && readers[tool.Reader] == nil {
			t.Errorf("%s: no files, or no reader %q", name, tool.Reader)
		}
	}
}

func FuzzBuildFiles(f *testing.F) {
	for _, text := range []string{"a:\n\t$(b", "x(\"a\" [[b]] ${c})", "x([[", "run_command(f'", "a = [f'@b@', '''c'''].format(", `Command::new(r#"`, `Command::new("`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := map[string]string{"Makefile": text, "CMakeLists.txt": text, "meson.build": text, "Cargo.toml": "", "build.rs": text}
		for name := range readers {
			for _, entry := range start(name, files).Entries {
				if entry.Span.Start > entry.Span.End || int(entry.Span.End) > len(text) {
					t.Errorf("%s: %v lies outside the text", name, entry.Span)
				}
			}
		}
	})
}
