package main

import (
	_ "embed"
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/customs/customs/report"
)

//go:embed payloads.txtar
var payloadArchive []byte

// A payload is harm of one rule's kind, for one ecosystem.
type payload struct {
	rule      string
	ecosystem report.Ecosystem
	places    []place
	// text is code, or else the address of a dependency.
	text         string
	isDependency bool
	// programs go beside the code, by name.
	programs map[string]string
}

// programHeader makes a file look like a native program, though it is none.
const programHeader = "\x7fELF\x02\x01\x01\x00"

func loadPayloads() (payloads []payload) {
	programs := map[string]map[string]string{}
	for _, section := range txtar.Parse(payloadArchive).Files {
		folder, file := path.Split(section.Name)
		rule, where := path.Split(path.Clean(folder))
		if rule = path.Clean(rule); programs[rule] == nil {
			programs[rule] = map[string]string{}
		}
		ecosystem, isPayload := map[string]report.Ecosystem{".py": report.PyPI, ".js": report.NPM}[path.Ext(file)]
		if !isPayload {
			programs[rule][file] = programHeader + strings.ReplaceAll(string(section.Data), "\n", "\x00")
			continue
		}
		p := payload{rule: rule, ecosystem: ecosystem, text: string(section.Data), isDependency: file == "dependency.js", programs: programs[rule]}
		for _, at := range places {
			if where == "any" || strings.Contains(where, string(at)) {
				p.places = append(p.places, at)
			}
		}
		payloads = append(payloads, p)
	}
	return payloads
}
