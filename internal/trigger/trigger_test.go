package trigger

import (
	"slices"
	"testing"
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
