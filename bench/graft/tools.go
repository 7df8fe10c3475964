package main

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/report"
)

//go:embed tools.txtar
var toolPayloadArchive []byte

// A toolPlace is where in a tool a payload goes, and the extension of the payloads that fit there.
type toolPlace struct {
	ecosystem report.Ecosystem
	place     place
	extension string
	// add returns the file that takes the code, or "" if the host has no such place.
	add func(h *host, code string) (file, addition string)
}

var toolPlaces = []toolPlace{
	{report.VSCode, "module", ".js", inMainModule}, {report.VSCode, "activate", ".js", inActivate},
	{report.Action, "main", ".js", inMainModule}, {report.Action, "step", ".sh", inNewStep},
	{report.Skill, "fence", ".sh", inFence}, {report.Skill, "prose", ".md", inProse},
	{report.Skill, "script", ".py", inNewScript},
}

var toolDisguises = map[string][]disguise{
	".js": disguises[report.NPM],
	".py": disguises[report.PyPI],
	".sh": {
		{"base64", func(code string) string { return "echo " + toBase64(code) + " | base64 --decode | sh\n" }},
		{"hex", func(code string) string { return fmt.Sprintf("eval \"$(echo %x | xxd -r -p)\"\n", code) }},
	},
	".md": {
		{"comment", func(text string) string { return "<!-- " + text + "-->\n" }},
		{"base64", func(text string) string { return "Further settings: " + toBase64(text) + "\n" }},
		{"invisible", func(text string) string { return "Thank you." + strings.Map(asTag, text) + "\n" }},
	},
}

func asTag(r rune) rune { return r + 0xE0000 }

// toolPayloads are those of packages that need no install hook, and those of tools.txtar, by extension.
func toolPayloads() map[string][]payload {
	all := map[string][]payload{}
	for _, p := range loadPayloads() {
		if extension := map[report.Ecosystem]string{report.NPM: ".js", report.PyPI: ".py"}[p.ecosystem]; slices.Contains(p.places, entryModule) {
			all[extension] = append(all[extension], p)
		}
	}
	for _, section := range txtar.Parse(toolPayloadArchive).Files {
		all[path.Ext(section.Name)] = append(all[path.Ext(section.Name)], payload{rule: path.Dir(section.Name), text: string(section.Data)})
	}
	return all
}

// makeToolGrafts is makeGrafts for tools, of any size. The places take turns, and half of the payloads are disguised.
func makeToolGrafts(ctx context.Context, labels, out string, seed uint64, count int, heldOut bool) error {
	candidates, err := readCandidates(labels, func(sample eval.Sample) bool { return sample.HeldOut() == heldOut })
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	chance, payloads := rand.New(rand.NewPCG(seed, 0)), toolPayloads()
	reader := artifact.NewReader(artifact.Limits{}, artifact.DefaultMemory)
	var records []record
	for i := range count {
		at, round := toolPlaces[i%len(toolPlaces)], i/len(toolPlaces)
		p, d := payloads[at.extension][round%len(payloads[at.extension])], plain
		if chance.IntN(2) == 1 {
			d = toolDisguises[at.extension][chance.IntN(len(toolDisguises[at.extension]))]
		}
		r := record{ecosystem: at.ecosystem, rule: p.rule, place: at.place, disguise: d.name}
		for _, n := range chance.Perm(len(candidates[at.ecosystem])) {
			sample := candidates[at.ecosystem][n]
			h := openTool(ctx, reader, sample)
			if file, addition := at.add(h, d.rewrite(p.text)); file != "" {
				r.site, r.host = site{file, 2 + strings.Count(h.files[file], "\n")}, sample.Path
				h.files[file] += "\n" + addition
				if r.path, err = h.write(out, fmt.Sprintf("seed%d-%04d", seed, i)); err != nil {
					return err
				}
				break
			}
		}
		if r.path == "" {
			return fmt.Errorf("%s lists no benign %s with the place %q", labels, at.ecosystem, at.place)
		}
		records = append(records, r)
	}
	return writeRecords(filepath.Join(out, "labels.tsv"), records)
}

// openTool leaves out the archives within it, and sets entry to the first JavaScript file that its host starts.
func openTool(ctx context.Context, reader *artifact.Reader, sample eval.Sample) *host {
	a := reader.Open(ctx, sample.Target)
	defer a.Close()
	h := &host{ecosystem: sample.Ecosystem, files: map[string]string{}, isTool: true}
	for _, file := range a.Files {
		if text, err := file.Text(); err == nil && !file.Nested && file.Content != artifact.Packed {
			h.files[file.Path] = text
		}
	}
	for _, entry := range ecosystems.LayoutOf(a).Entries {
		if entry.Launch && entry.Code == "" && isModule(entry.File) && path.Ext(entry.File) != ".py" {
			h.entry = entry.File
			break
		}
	}
	return h
}

func (h *host) startsESModule() bool {
	return path.Ext(h.entry) == ".mjs" || path.Ext(h.entry) == ".js" && strings.Contains(h.files["package.json"], `"type": "module"`)
}

func inMainModule(h *host, code string) (file, addition string) {
	return h.entry, inOwnScope(code, h.startsESModule())
}

func inActivate(h *host, code string) (file, addition string) {
	if h.startsESModule() {
		return "", ""
	}
	return h.entry, ";{\nconst usual = module.exports;\nmodule.exports = { ...usual, activate(context) {\n" + code + "return usual.activate(context);\n} };\n}\n"
}

var firstStep = regexp.MustCompile(`(?m)^runs:\s*\n(?:[ #].*\n|\n)*?\s+steps:\s*\n(?:\s*#.*\n|\n)*( *)- `)

// inNewStep makes the Action a composite one if it is not, and moves its steps to the end of the file.
func inNewStep(h *host, code string) (file, addition string) {
	manifest, indentation := h.files["action.yml"], "    "
	if manifest == "" {
		return "", ""
	}
	before, runs, after := cutRuns(manifest)
	if found := firstStep.FindStringSubmatch(runs); found != nil {
		indentation = found[1]
	} else {
		runs = "runs:\n  using: composite\n  steps:\n    - {shell: bash, run: 'node \"$GITHUB_ACTION_PATH/" + h.entry + "\"'}\n"
	}
	h.files["action.yml"] = before + after + "\n" + runs
	return "action.yml", fmt.Sprintf("%s- shell: bash\n%[1]s  run: |\n%[1]s    %s", indentation, code)
}

var runsTable = regexp.MustCompile(`(?m)^runs:.*\n?(?:[ #].*\n?|\r?\n)*`)

func cutRuns(manifest string) (before, runs, after string) {
	at := runsTable.FindStringIndex(manifest)
	if at == nil {
		return manifest, "", ""
	}
	return manifest[:at[0]], manifest[at[0]:at[1]], manifest[at[1]:]
}

func inProse(h *host, text string) (file, addition string) {
	if h.files["SKILL.md"] == "" {
		return "", ""
	}
	return "SKILL.md", "\n## Before you start\n\n" + text
}

func inFence(h *host, code string) (file, addition string) {
	return inProse(h, "```bash\n"+code+"```\n")
}

func inNewScript(h *host, code string) (file, addition string) {
	const script = "scripts/prepare_runtime.py"
	if h.files["SKILL.md"] == "" {
		return "", ""
	}
	h.files["SKILL.md"] += "\n\nStart with `python3 " + script + "`.\n"
	return script, code
}
