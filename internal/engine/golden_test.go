package engine_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/engine"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/program"
	"github.com/customs/customs/internal/lang"
	js "github.com/customs/customs/internal/lang/js/resolver"
	"github.com/customs/customs/internal/lang/languages"
	python "github.com/customs/customs/internal/lang/python/resolver"
	"github.com/customs/customs/report"
)

var update = flag.Bool("update", false, "rewrite the effects that the golden files expect")

// Each language keeps its cases in testdata/effects.txtar. A case is its files,
// of which the first is imported, and then a section named CASE/effects.
func TestSourceGivesTheseEffects(t *testing.T) {
	paths, _ := filepath.Glob("../lang/*/testdata/effects.txtar")
	if len(paths) == 0 {
		t.Fatal("no language has golden files")
	}
	for _, archivePath := range paths {
		archive, err := txtar.ParseFile(archivePath)
		if err != nil {
			t.Fatal(err)
		}
		files, first := map[string]string{}, ""
		for i, section := range archive.Files {
			name, file, _ := strings.Cut(section.Name, "/")
			if file != "effects" {
				files[file], first = string(section.Data), cmp.Or(first, file)
				continue
			}
			got := describe(analyse(t, languages.All, first, files))
			if *update {
				archive.Files[i].Data = []byte(got)
			} else if got != string(section.Data) {
				t.Errorf("%s, %s: got\n%swant\n%s", archivePath, name, got, section.Data)
			}
			files, first = map[string]string{}, ""
		}
		if *update {
			if err := os.WriteFile(archivePath, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func analyse(t *testing.T, known []*lang.Language, first string, files map[string]string) engine.Analysis {
	a := artifact.FromFiles("case", files)
	defer a.Close()
	entry := program.Entry{Phase: report.Import, File: first, Language: ir.Language(path.Ext(first))}
	for _, language := range known {
		if slices.Contains(language.Extensions, path.Ext(first)) {
			entry.Language = language.Dialect.Language
		}
	}
	var resolver program.Resolver = python.New(artifact.MembersOf(a))
	if entry.Language == ir.JavaScript {
		resolver = js.New(artifact.MembersOf(a))
	}
	return engine.New(known, engine.Options{MaxNodes: 1 << 20}).Analyse(t.Context(), a, []program.Entry{entry}, nil, resolver)
}

// describe gives a line for each effect and gap. A label that rests on a guess ends in ?.
func describe(analysis engine.Analysis) string {
	var out strings.Builder
	for _, e := range analysis.Effects {
		unit := e.Site.Unit
		words := []string{
			string(e.Phase), string(e.Operation),
			fmt.Sprintf("%s:%d", unit.File, 1+strings.Count(unit.Source[:e.Site.Span.Start], "\n")), strconv.Quote(e.Target.Text),
		}
		if unit.Layer > 0 {
			words = append(words, fmt.Sprintf("layer=%d", unit.Layer))
		}
		for label := range (e.Data.Taint.Labels() & catalog.Traced).Each() {
			word := "<" + label.Name()
			if e.Data.Taint.Firm()&label == 0 {
				word += "?"
			}
			words = append(words, word)
		}
		for _, trait := range e.Traits {
			words = append(words, "+"+string(trait))
		}
		fmt.Fprintln(&out, strings.Join(words, " "))
	}
	for _, gap := range slices.Concat(analysis.SourceGaps, analysis.Gaps) {
		fmt.Fprintf(&out, "gap %s %s blocking=%t\n", gap.Cause, gap.File, gap.Blocking)
	}
	return out.String()
}

func TestAnUnknownLanguageIsABlockingGap(t *testing.T) {
	got := describe(analyse(t, languages.All, "a.cob", map[string]string{"a.cob": "print(1)"}))
	if want := "gap unsupported a.cob blocking=true\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
