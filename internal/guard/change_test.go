package guard_test

import (
	"strings"
	"testing"

	"github.com/customs/customs/internal/registry/registrytest"
)

func TestAChangeCanFailAPullRequest(t *testing.T) {
	r, server := setUp(t, files{"package.json": packageJSON}, "npm", "git")
	server.AddNPM(registrytest.Package{Name: "leaf", Version: "1.0.1", Files: files{
		"package.json": `{"name": "leaf", "version": "1.0.1", "scripts": {"postinstall": "node -v"}}`,
	}})
	const commit = "git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm next"
	r.run("git init -q && npm install --package-lock-only leaf@1.0.0 && "+commit+" && npm install --package-lock-only leaf@1.0.1", 0)
	r.run("customs diff npm:leaf@1.0.0 1.0.1 && customs audit --base HEAD --fail-on-change critical", 0, "1 with install scripts: npm:leaf@1.0.1")
	r.run("customs diff --fail-on-change high npm:leaf@1.0.0 1.0.1", 1, "which fails --fail-on-change")
	const audit = "customs audit --base HEAD --fail-on-change high"
	r.run(audit+" --format sarif", 1, `"ruleId": "change/new-behaviour"`, `"level": "error"`, "postinstall", "fullDescription", `"help"`)
	if output := r.run(audit+" --format markdown", 1, "1 changed too much", "postinstall"); strings.Contains(output, "No sign of harm") {
		t.Errorf("got\n%s", output)
	}
	r.lift(r.run(audit, 1))
	r.run(audit, 1)
	r.run(strings.Replace(commit, "-A", "customs.toml", 1), 0)
	if output := r.run(audit+" --format sarif", 0, "It is excused: checked"); strings.Contains(output, `"error"`) || strings.Contains(output, "security-severity") {
		t.Errorf("got\n%s", output)
	}
}
