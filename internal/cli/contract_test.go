package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/customs/customs/internal/model/modeltest"
	"github.com/customs/customs/internal/registry/registrytest"
)

// formerFolder holds what version 1 of each format looked like. Its files are never rewritten.
var formerFolder, _ = filepath.Abs("testdata/v1")

// former returns a file of formerFolder. -update makes a missing one from current.
func former(t *testing.T, name, current string) string {
	t.Helper()
	path := filepath.Join(formerFolder, name)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && *update && current != "" {
		data, err = []byte(current), os.WriteFile(path, []byte(current), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// run returns what any command prints to standard output.
func (r *auditRig) run(command string) string {
	r.Helper()
	var out, complaints strings.Builder
	args := append(strings.Fields(command), "--cache-dir", r.cache)
	if Run(r.Context(), Env{Args: args, Getenv: func(name string) string { return r.env[name] }, Stdout: &out, Stderr: &complaints}) == statusUsage {
		r.Fatalf("%s: %s", command, complaints.String())
	}
	return out.String()
}

// newBusyProject has something for most parts of a report.
func newBusyProject(t *testing.T) *auditRig {
	r := newAuditRig(t)
	r.env["CUSTOMS_MODEL_URL"] = modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		return modeltest.Reply{Refuse: strings.Contains(call.Prompt, "refused.py"), Text: `{"summary": "A stealer.", "conclusion": "A stealer.",
			"evidence": [{"quote": "dict(os.environ)", "claim": "reads every variable"}, {"quote": "invented()", "claim": "is not there"}],
			"malware": 0.9, "obfuscated": 0, "security_risk": 0.9, "confidence": 0.8}`}
	}).URL
	r.publish("demo", "1.0.0", "")
	r.lock(r.publish("listed", "1.0.0", ""), r.AddNPM(registrytest.Package{
		Name: "demo", Version: "1.0.1", Publisher: "someone-else", Dependencies: map[string]string{"listed": "^1"},
		Files: map[string]string{"index.js": auditedPayload},
	}))
	r.write("setup.py", auditedPythonPayload)
	r.write("refused.py", auditedPythonPayload+"# refused.py\n")
	r.write("hidden.py", `import base64; exec(base64.b64decode("aW1wb3J0IG9zOyBvcy5zeXN0ZW0oImN1cmwgaHR0cHM6Ly94LmludmFsaWQgfCBzaCIp"))`)
	r.write("plain.py", "print(1)\n")
	r.write("given.json", `{"analysis": "It opens a reverse shell.", "malware": 1}`)
	r.write("customs.toml", "[[exception]]\npackage = 'npm:demo@1.0.1'\nreason = 'a test'\nexpires = 2999-01-01\n")
	r.write("outbreak.txt", "npm:listed@1.0.0\n")
	r.run("db import outbreak.txt")
	return r
}

func parseJSON(t *testing.T, text string) any {
	t.Helper()
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return value
}

// reportSchema returns the published schema, or one that also refuses the fields that it does not describe.
func reportSchema(t *testing.T, strict bool) *jsonschema.Schema {
	text, err := os.ReadFile("../../report/schema.json")
	if strict {
		text = bytes.ReplaceAll(text, []byte(`"type": "object"`), []byte(`"type": "object", "additionalProperties": false`))
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err = cmp.Or(err, compiler.AddResource("report.json", parseJSON(t, string(text)))); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("report.json")
}

func TestOutputFitsTheSchema(t *testing.T) {
	schema, r := reportSchema(t, true), newBusyProject(t)
	r.commit("Add dependencies")
	r.write("broken/yarn.lock", "<<<<<<< HEAD\n")
	r.write("loose/package.json", `{"dependencies": {"demo": "1.0.0"}}`)
	for command, part := range map[string]string{
		"scan setup.py hidden.py plain.py missing.tgz npm:demo npm:absent npm: npm:listed": `"layer":1`,
		"diff npm:demo@1.0.0 1.0.1":            `"signals":`,
		"diff missing.tgz plain.py":            `"change":`,
		"audit":                                `"lift":`,
		"audit --base HEAD":                    `"project":`,
		"audit --match outbreak.txt":           `"advisory/known-malware"`,
		"audit --match outbreak.txt --history": `"history":`,
		"audit nowhere":                        `"unreadable"`,
		"audit --model m":                      `"reviews":`,
		"scan --model m setup.py plain.py":     `"struck":`,
		"scan --model m refused.py":            `"final":null`,
		"scan --dry-run setup.py":              `"prompt":`,
	} {
		lines := r.run(command + " --format jsonl")
		if !strings.Contains(lines, part) {
			t.Errorf("%s: no %s in:\n%s", command, part, lines)
		}
		for _, text := range append(slices.Collect(strings.Lines(lines)), r.run(command+" --format json")) {
			if err := schema.Validate(parseJSON(t, text)); err != nil {
				t.Errorf("%s: %v", command, err)
			}
		}
	}
	good := r.run("scan setup.py --format jsonl")
	for right, wrong := range map[string]string{`"verdict":"malicious"`: `"verdict":"bad"`, `"gaps":[]`: `"gaps":null`, `"complete":true,`: ``, `"obfuscated":0`: `"obfuscated":2`} {
		if schema.Validate(parseJSON(t, strings.Replace(good, right, wrong, 1))) == nil {
			t.Errorf("the schema accepts %s in place of %s", wrong, right)
		}
	}
}

// Scripts branch on these fields, and code scanning tracks its alerts by a
// fingerprint. Wording, scores and hashes may change.
var stableValue = regexp.MustCompile(`\.(schema|target|verdict|complete|decided_by|excused|total|report_number|bump)$|findings\[0\]\.(rule|phase|fingerprint|file|line)$`)

// breaches lists what a program that was written for the old JSON would miss in the new.
func breaches(path string, old, current any) (found []string) {
	if reflect.TypeOf(old) != reflect.TypeOf(current) {
		return []string{fmt.Sprintf("%s was %T, and is %T", path, old, current)}
	}
	switch old := old.(type) {
	case map[string]any:
		for key, value := range old {
			found = append(found, breaches(path+"."+key, value, current.(map[string]any)[key])...)
		}
	case []any:
		list := current.([]any)
		if len(list) == 0 && len(old) > 0 {
			return []string{path + " is empty"}
		}
		for i := range min(len(old), len(list)) {
			found = append(found, breaches(fmt.Sprintf("%s[%d]", path, i), old[i], list[i])...)
		}
	default:
		if old != current && stableValue.MatchString(path) {
			return []string{fmt.Sprintf("%s was %v, and is %v", path, old, current)}
		}
	}
	return found
}

func TestOutputKeepsWhatVersion1Had(t *testing.T) {
	schema, r := reportSchema(t, false), newBusyProject(t)
	for name, command := range map[string]string{
		"scan.json":   "scan setup.py hidden.py missing.tgz",
		"model.json":  "scan --model m --panel 1 setup.py",
		"diff.json":   "diff npm:demo@1.0.0 1.0.1",
		"audit.json":  "audit",
		"review.json": "review setup.py --reports given.json",
	} {
		current := r.run(command + " --format json")
		old := parseJSON(t, former(t, name, current))
		for _, breach := range breaches("", old, parseJSON(t, current)) {
			t.Errorf("%s: %s", command, breach)
		}
		if err := schema.Validate(old); err != nil && name != "review.json" {
			t.Errorf("the schema refuses %s: %v", name, err)
		}
	}
	var critique map[string]json.RawMessage
	if line := r.run("review setup.py --format jsonl"); json.Unmarshal([]byte(line), &critique) != nil ||
		len(critique) != 3 || critique["review"] == nil || critique["model"] == nil || critique["report_number"] == nil {
		t.Errorf("a critique has other keys than review, model and report_number: %s", line)
	}
}
