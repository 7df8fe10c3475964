package trigger

import (
	"slices"
	"testing"

	"github.com/customs/customs/internal/artifact"
)

func TestEntries(t *testing.T) {
	for _, c := range []struct {
		trigger Trigger
		text    string
		want    []string
	}{
		{editorTasks, `{"tasks": [{"command": "a"}]}`, nil},
		{editorTasks, `{"tasks": [{"label": "l", "dependsOn": "l", "runOptions": {"runOn": "folderOpen"},
			"args": ["b c", {"value": "${workspaceFolder}"}], "linux": {"command": "a"}}]}`, []string{`a "b c" .`, `a "b c" .`}},
		{agentHooks, `{"command": "no", "hooks": {"Stop": [{"command": "a"}], "Stop": [{"command": " "}, {"command": "$CLAUDE_PROJECT_DIR/b"}]}}`, []string{"a", "./b"}},
	} {
		entries, unread := c.trigger.Entries("f", c.text)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Code)
		}
		if !slices.Equal(got, c.want) || unread != "" {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestOnOpening(t *testing.T) {
	const hook = `{"hooks": {"SessionStart": [{"hooks": [{"command": "a"}]}]}}`
	a := artifact.FromFiles("p", map[string]string{
		".claude/settings.json": hook, "templates/.claude/settings.json": hook,
		"own/.VSCode/tasks.json": `{/**/ "tasks": [{"command": "no"}, {"label": "l", "command": "c"},
			{"command": "b", "args": ["${workspaceFolder}/x"], "dependsOn": "l", "runOptions": {"runOn": "folderOpen"},},]}`,
	})
	var got []string
	for _, entry := range In(a, []string{"", "own/"}).Entries {
		got = append(got, entry.Code)
	}
	if want := []string{"a", "b ./x", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
