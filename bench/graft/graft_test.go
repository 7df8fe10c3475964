package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/report"
)

// writeCorpus writes honest packages, and returns the path of their labels.
func writeCorpus(t *testing.T) string {
	t.Helper()
	readme := strings.Repeat("Adds numbers.\n", 1000)
	hosts := []*host{
		{ecosystem: report.NPM, files: map[string]string{
			"package.json": `{"name": "sum", "version": "1.0.0", "main": "index.js"}`, "README.md": readme,
			"index.js": "const add = require('./lib/add');\nexports.add = add;", "lib/add.js": "module.exports = (a, b) => a + b;",
		}},
		{ecosystem: report.PyPI, isWheel: true, files: map[string]string{
			"sum-1.0.dist-info/METADATA": "Name: sum\nVersion: 1.0\n\n" + readme, "sum-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\n",
			"sum/__init__.py": "from .lib.add import add", "sum/lib/add.py": "def add(a, b):\n    return a + b",
		}},
	}
	folder, labels := t.TempDir(), "path\tecosystem\tlabel\tgroup\n"
	// There are several of each, as a third are set aside.
	for i := range 12 {
		h := hosts[i%len(hosts)]
		name, err := h.write(folder, fmt.Sprint("sum", i))
		if err != nil {
			t.Fatal(err)
		}
		labels += fmt.Sprintf("%s\t%s\tbenign\tmodern\n", name, h.ecosystem)
	}
	path := filepath.Join(folder, "labels.tsv")
	if err := os.WriteFile(path, []byte(labels), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func made(t *testing.T, corpus, seed string) (labels string, text []byte) {
	t.Helper()
	out := t.TempDir()
	if err := run(t.Context(), []string{"make", "-seed", seed, "-count", "100", corpus, out}, io.Discard); err != nil {
		t.Fatal(err)
	}
	labels = filepath.Join(out, "labels.tsv")
	text, err := os.ReadFile(labels)
	if err != nil {
		t.Fatal(err)
	}
	return labels, text
}

func TestASeedGivesOneSetThatEvalReads(t *testing.T) {
	corpus := writeCorpus(t)
	labels, first := made(t, corpus, "1")
	if _, again := made(t, corpus, "1"); !bytes.Equal(first, again) {
		t.Error("one seed gave two sets")
	}
	if _, other := made(t, corpus, "2"); bytes.Equal(first, bytes.ReplaceAll(other, []byte("seed2"), []byte("seed1"))) {
		t.Error("two seeds gave one set")
	}
	if samples, err := eval.ReadLabels(bytes.NewReader(first), ""); err != nil || len(samples) != 100 {
		t.Errorf("eval read %d samples: %v", len(samples), err)
	}
	records, err := readRecords(labels)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range records {
		if (eval.Sample{Path: r.host}).HeldOut() {
			t.Errorf("%s is set aside, but hosts %s", r.host, r.path)
		}
		if r.place == deepModule && !strings.Contains(r.file, "lib/add.") {
			t.Errorf("the deep module of %s is %s", r.path, r.file)
		}
	}
}

func TestCheckWantsTheGraftFirst(t *testing.T) {
	labels, _ := made(t, writeCorpus(t), "1")
	records, err := readRecords(labels)
	if err != nil {
		t.Fatal(err)
	}
	records = slices.DeleteFunc(records, func(r record) bool { return r.rule != "exfiltration/environment" })
	checked := func() (string, error) {
		if err := writeRecords(labels, records); err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		err := run(t.Context(), []string{"check", labels}, &out)
		return out.String(), err
	}
	if out, err := checked(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
	records[0].line += 100
	if out, err := checked(); err == nil || !strings.Contains(out, "but first for") {
		t.Errorf("a finding outside the graft gave %v:\n%s", err, out)
	}
}

func TestEveryHarmfulRuleHasAPayload(t *testing.T) {
	// These show concealment or risk, and no harm by themselves.
	signs := []string{"hidden/", "evasion/", "beacon/statistics", "execution/as-root", "persistence/settings", "manifest/shadowed-program", "flaw/"}
	// These need a skill, an extension or a workflow, and the payloads go into packages.
	ofTools := []string{"instructions/", "execution/theme", "persistence/extension", "exfiltration/job-log", "theft/runner"}
	scanner, err := customs.New(customs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	payloads := loadPayloads()
	for _, rule := range scanner.Rules() {
		exempt := slices.ContainsFunc(slices.Concat(signs, ofTools), func(prefix string) bool { return strings.HasPrefix(rule.ID, prefix) })
		if !exempt && !slices.ContainsFunc(payloads, func(p payload) bool { return p.rule == rule.ID }) {
			t.Errorf("payloads.txtar has nothing for %s", rule.ID)
		}
	}
}
