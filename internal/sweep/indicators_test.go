package sweep

import (
	"fmt"
	"testing"
)

func TestIndicatorsAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"Drop.Example":                                  "[drop.example] [] 0 0",
		"- C2: drop[.]example:8080, 192.0.2.7":          "[192.0.2.7 drop.example] [] 1 0",
		"IP 192.0.2.7":                                  "[192.0.2.7] [] 1 0",
		"Acme.Kit 1.2.3.4":                              "[] [] 1 0",
		"hxxps://hooks[.]example/a1-b2/":                "[hooks.example/a1-b2] [] 0 0",
		"| domain | drop.example |":                     "[drop.example] [] 0 0",
		"*.drop.example  # and all below it":            "[drop.example] [] 0 0",
		"setup_tool.js":                                 "[] [setup_tool.js] 0 0",
		"run.sh\nrun[.]sh\ndomain:get.py":               "[get.py run.sh] [run.sh] 0 0",
		"`.github/workflows/drop.yml`":                  "[] [.github/workflows/drop.yml] 0 0",
		"~/.drop/agent\n/tmp/ld.py\n%TEMP%\\Tool.exe":   "[] [.drop/agent tmp/ld.py tool.exe] 0 0",
		"file:agent\n.hidden.dir":                       "[] [.hidden.dir agent] 0 0",
		"It edits package.json, and calls a[.]example.": "[a.example] [] 0 1",
		"See https://blog.example/post for more":        "[] [] 0 1",
		"kit.core@1.0.0":                                "[] [] 1 0",
		"bundle.js 0123456789abcdef0123456789abcdef":    "[] [] 1 0",
		"kit\n/": "[] [] 0 1",
	} {
		in := ParseIndicators("list", text)
		if got := fmt.Sprint(in.Addresses(), in.Files(), len(in.Records), len(in.Skipped)); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestAnAddressIsFoundWhole(t *testing.T) {
	in := ParseIndicators("list", "drop.example\nhttps://hooks.example/a1\n192.0.2.7")
	for text, want := range map[string]int{
		"x\nget('https://A.Drop.example/in')": 1, "drop.example.": 1, "hooks.example:443/a1?x": 1, "http://192.0.2.7:80 drop.example drop.example": 2,
		"airdrop.example": 0, "drop.example.org": 0, "hooks.example/b2": 0, "192.0.2.77": 0, "... .": 0,
	} {
		v := &visit{}
		if in.lookAtContent(v, "file", []byte(text), true); len(v.traces) != want {
			t.Errorf("%q: got %+v", text, v.traces)
		}
	}
}
