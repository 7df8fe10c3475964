package npm

import (
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/report"
)

type files = map[string]string

// folder returns an artifact of some files and of empty ones with the given names.
func folder(content files, names string) *artifact.Artifact {
	for name := range strings.FieldsSeq(names) {
		content[name] = ""
	}
	return artifact.FromFiles("p", content)
}

// describe gives one item per entry: the phase if it changes, the file, and how it is entered.
func describe(entries []program.Entry) string {
	var items []string
	var phase report.Phase
	for _, e := range entries {
		if e.Phase != phase {
			phase = e.Phase
			items = append(items, strings.ToUpper(string(phase)))
		}
		item := e.File
		if e.Code != "" {
			item = strings.TrimSuffix(item, manifestName) + "[" + e.Code + "]"
		} else if e.Language != ir.JavaScript {
			item += "+" + string(e.Language)
		}
		if e.Main && e.Phase != report.Unreached {
			item += "+main"
		}
		items = append(items, item)
	}
	return strings.Join(items, " ")
}

func TestEntries(t *testing.T) {
	for _, c := range []struct {
		about       string
		files       files
		names, want string
	}{
		{"defaults", files{manifestName: `{}`, "run": "#!/usr/bin/env node"}, "index.js index.d.ts a.tsx a.test.js docs/a.js README",
			"IMPORT index.js CALL a.tsx run+main UNREACHED a.test.js docs/a.js"},
		{"lifecycle", files{manifestName: `{"scripts": {"prepare": "d", "postinstall": "c", "test": "no", "install": "b", "preinstall": "a"}}`}, "",
			"INSTALL [a] [b] [c] [d]"},
		{"keys as npm reads them", files{manifestName: "\ufeff" + `{"scripts": {"install": "no"}, "scr\u0069pts": {"install": "no", "install": "a", "postinstall": 1}, "Scripts": {"install": "no"}, "main": [], "bin": 2}`}, "",
			"INSTALL [a]"},
		{"chains", files{manifestName: `{"scripts": {"install": "npm -s run a && yarn b", "prea": "1", "a": "npm run install; npm test", "b": "run-s 'c:*'", "c:d": "2", "test": "3", "e": "no"}}`}, "",
			"INSTALL [npm -s run a && yarn b] [1] [npm run install; npm test] [run-s 'c:*'] [3] [2]"},
		{"bundled", files{manifestName: `{}`, "node_modules/@s/test/package.json": `{"scripts": {"install": "a", "prepare": "no"}}`, "test/node_modules/b/package.json": `{"scripts": {"install": "no"}}`, "c/package.json": `{`},
			"node_modules/@s/test/index.js", "INSTALL node_modules/@s/test/[a] CALL node_modules/@s/test/index.js"},
		{"wrapped", files{"test-1/package/package.json": `{"main": "a", "scripts": {"install": "b"}}`}, "test-1/package/a.js",
			"INSTALL test-1/package/[b] IMPORT test-1/package/a.js"},
		{"targets", files{manifestName: `{"main": "test/a.dat", "module": "b", "browser": {"x": "./c.js", "y": false}, "exports": {".": {"types": "./d.d.ts", "require": ["./d.cjs"]}, "./e/*": "./examples/*.js", "./f": "./f.css", "./p": "./package.json"}}`},
			"test/a.dat b.mjs c.js d.d.ts d.cjs examples/e.js f.css", "IMPORT test/a.dat b.mjs c.js d.cjs examples/e.js"},
		{"commands", files{manifestName: `{"bin": {"a": "./a", "b": "../b.txt"}}`, "a": "#!/bin/sh"}, "b.txt", "CALL a+shell+main b.txt+main"},
		{"folder of commands", files{manifestName: `{"directories": {"bin": "./b"}}`}, "b/a", "CALL b/a+main"},
		{"gyp", files{manifestName: `{}`, "c/d.gypi": `{'x': '>!(["e", "f g"])'}`,
			"binding.gyp": "# note\n{'variables': {'v%': 'b'}, 'includes': ['c/d.gypi'], 'targets': [{'sources': ['<!@(a \"(<(v))\")'], 'actions': [{'action': ['h', '<(v)', 'i j']}]}]}"}, "",
			`INSTALL binding.gyp[a "(b)"] binding.gyp[h b "i j"] c/d.gypi[e "f g"]`},
		{"gyp that computes", files{manifestName: `{}`, "binding.gyp": "{'a': b()}"}, "", "INSTALL binding.gyp+python"},
		{"no manifest", files{}, "index.js a.js", "IMPORT index.js CALL a.js"},
	} {
		t.Run(c.about, func(t *testing.T) {
			a := folder(c.files, c.names)
			layout := Read(a)
			if got := describe(layout.Entries); got != c.want || !Recognises(a) || len(layout.Gaps) > 0 {
				t.Errorf("got  %s %v\nwant %s", got, layout.Gaps, c.want)
			}
		})
	}
}

func TestPrepareDoesNotRunOnceInstalled(t *testing.T) {
	const manifest = `{"name": "p", "version": "1.0.0", "scripts": {"prepare": "a"}}`
	layout := ReadInstalled(folder(files{manifestName: manifest}, ""))
	if got := describe(layout.Entries); got != "UNREACHED [a]" || layout.Package.Name != "p" || layout.Package.Version != "1.0.0" {
		t.Fatalf("got %s in %v", got, layout.Package)
	}
	if span := layout.Entries[0].Span; manifest[span.Start:span.End] != `"a"` {
		t.Errorf("the span is %v", span)
	}
}

func TestOtherArtifacts(t *testing.T) {
	lone := artifact.NewReader(artifact.Limits{}, 0).OpenBytes(t.Context(), "a.test.ts", []byte("a()"))
	defer lone.Close()
	if got := describe(Read(lone).Entries); got != "IMPORT a.test.ts+main" || !Recognises(lone) {
		t.Errorf("a lone file gives %s", got)
	}
	for _, names := range []string{"package.json setup.py", "package.json p.dist-info/METADATA", "a.py ui/package.json", "README"} {
		if Recognises(folder(files{}, names)) {
			t.Errorf("%s is taken for an npm package", names)
		}
	}
	packed := folder(files{}, "package.json setup.py a.js a.d.ts")
	if packed.Root = "package"; !Recognises(packed) {
		t.Error("a setup.py hides an npm tarball")
	}
}

func TestGaps(t *testing.T) {
	for _, manifest := range []string{"", "[]", `{"a": 1,}`, "\xff\xfe{\x00}\x00", `{"a": ` + strings.Repeat("[", 1e6)} {
		layout := Read(folder(files{manifestName: manifest}, "index.js"))
		if gaps := layout.Gaps; len(gaps) != 1 || gaps[0].Cause != report.BadManifest || !gaps[0].Blocking || len(layout.Entries) != 1 {
			t.Errorf("%.20q gives %v and %v", manifest, gaps, layout.Entries)
		}
	}
	layout := Read(folder(files{manifestName: `{"main": "a.node"}`, "a.node": "\x7fELF", "b.wasm": "\x00asm"}, ""))
	if gaps := layout.Gaps; len(gaps) != 2 || gaps[1].Cause != report.NativeCode || gaps[1].Blocking || len(layout.Entries) > 0 {
		t.Errorf("native code gives %v and %v", gaps, layout.Entries)
	}
}

func TestDeclarations(t *testing.T) {
	layout := Read(folder(files{manifestName: `{"name": "git", "bin": {"git": "a", "x/node": "a", "other": "a"},
		"dependencies": {"a": "^1", "b": "http://b.invalid/b.tgz", "c": "o/c#v1", "d": "file:../d", "e": "npm:@s/e@1", "f": "../f"},
		"optionalDependencies": {"g": "git@g.invalid:o/g.git"}, "peerDependencies": {"h": "gitlab:o/h"}, "devDependencies": {"i": "o/i"}}`}, ""))
	var got []string
	for _, d := range layout.Declarations {
		got = append(got, d.Operation+" "+d.Target)
	}
	want := []string{
		"dependency.url http://b.invalid/b.tgz", "dependency.url https://github.com/o/c#v1",
		"dependency.url ssh://git@g.invalid/o/g.git", "dependency.url https://gitlab.com/o/h", "bin.shadow node",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestResolve(t *testing.T) {
	resolver := Read(folder(files{
		manifestName:                     `{"name": "p", "main": "a", "exports": {".": {"browser": "./no", "node": "./a.js"}, "./x/*.js": "./lib/*.ts"}, "imports": {"#b": "./lib/b.ts", "#d": "@s/d"}}`,
		"sub/package.json":               `{"main": "m"}`,
		"node_modules/@s/d/package.json": `{"main": "m.js"}`,
	}, "a.js a.json data.bin lib.js lib/b.ts lib/index.cjs sub/m/index.js node_modules/@s/d/m.js node_modules/fs/index.js node_modules/e/f.js")).Resolver
	for _, c := range [][3]string{
		{"", "./a", "a.js"}, {"", ".", "a.js"}, {"lib/b.ts", "..", "a.js"}, {"a.js", "./a.json", "a.json"}, {"a.js", "./data.bin", "data.bin"},
		{"a.js", "./lib", "lib.js"}, {"a.js", "./lib/", "lib/index.cjs"}, {"a.js", "./lib/b.js", "lib/b.ts"}, {"a.js", "./sub", "sub/m/index.js"},
		{"a.js", `.\A`, "a.js"}, {"a.js", "./a.js?x", "a.js"}, {"lib/b.ts", "p", "a.js"}, {"a.js", "p/x/b.js", "lib/b.ts"},
		{"a.js", "#b", "lib/b.ts"}, {"a.js", "#d", "node_modules/@s/d/m.js"}, {"lib/b.ts", "e/f", "node_modules/e/f.js"},
		{"a.js", "fs", ""}, {"a.js", "node:fs", ""}, {"a.js", "a", ""}, {"a.js", "../a", ""}, {"a.js", "/a", ""}, {"a.js", "#no", ""},
	} {
		if got, found := resolver.Resolve(c[0], c[1]); got != c[2] || found != (c[2] != "") {
			t.Errorf("%q from %q is %q, want %q", c[1], c[0], got, c[2])
		}
	}
}
