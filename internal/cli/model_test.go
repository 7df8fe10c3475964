package cli

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/customs/customs/internal/model/modeltest"
)

// The scripts get $GULLIBLE, a model that calls everything harmless, and
// $LOCKED, a server that rejects every key and repeats it.
func TestModelScripts(t *testing.T) {
	gullible := modeltest.Start(t, func(modeltest.Call) modeltest.Reply {
		return modeltest.Reply{Text: `{"summary": "All is \u001b[2Jwell.", "malware": 0, "obfuscated": 0, "security_risk": 0, "confidence": 1}`}
	})
	locked := modeltest.Start(t, func(call modeltest.Call) modeltest.Reply {
		return modeltest.Reply{Status: 401, Text: "wrong key " + call.Header.Get("Authorization") + call.Header.Get("X-Api-Key")}
	})
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/model",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GULLIBLE", gullible.URL)
			env.Setenv("LOCKED", locked.URL)
			env.Setenv("CUSTOMS_CACHE_DIR", filepath.Join(env.WorkDir, "cache"))
			return nil
		},
	})
}
