package pages

import (
	"context"
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
)

func functions(registries *registry.Client) template.FuncMap {
	ownAddresses := sync.OnceValue(func() *strings.Replacer { return restoring(registries) })
	return template.FuncMap{
		"inert": func(text any) string { return render.Escape(fmt.Sprint(text)) },
		// gist is "inert" for a sentence that may name the package's hosts, or the operator's registry.
		"gist": func(text, hosts string) string {
			safe := escape.ForHosts(strings.Fields(hosts)).Escape(text)
			if strings.Contains(text, "://") {
				return ownAddresses().Replace(safe)
			}
			return safe
		},
		"lines": inertLines, "count": counted, "number": number, "join": strings.Join,
		"changeSummary": render.ChangeSummary, "ecosystems": ecosystems.Names,
		"reasons": render.ReasonsHTML, "cells": cellsHTML, "spans": spansHTML, "list": listAddress, "query": queryOf, "asSeen": asSeen, "withParameter": withParameter,
		"score":   func(score float64) string { return fmt.Sprintf("%.2f", score) },
		"bytes":   func(n int64) string { return humanize.IBytes(uint64(n)) },
		"ago":     ago,
		"stamp":   func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05 UTC") },
		"wording": func(action store.Action) wording { return wordings[action] },
		"strings": func(items ...string) []string { return items },
		"prose":   prose,
	}
}

// restoring returns a replacer that takes the defanging off the addresses of the operator's own registries.
func restoring(registries *registry.Client) *strings.Replacer {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	var pairs []string
	for _, e := range ecosystems.All {
		addresses, _ := registries.Registries(ctx, e.Name(), "") // one that is not known stays defanged
		for _, address := range addresses {
			if parsed, err := url.Parse(address); err == nil {
				origin := parsed.Scheme + "://" + parsed.Host + "/"
				pairs = append(pairs, escape.Text(origin), origin)
			}
		}
	}
	return strings.NewReplacer(pairs...)
}

func number(n int) string { return humanize.Comma(int64(n)) }

// counted returns "1 file" or "2,000 files".
func counted(n int, noun string) string {
	return strings.Replace(render.Count(n, noun), strconv.Itoa(n), number(n), 1)
}

// inertLines is "inert" for text whose lines should stay lines.
func inertLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = inertCode(line)
	}
	return strings.Join(lines, "\n")
}

func inertCode(line string) string {
	return render.Escape(strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", "    "))
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%d min ago", age/time.Minute)
	case age < 48*time.Hour:
		return fmt.Sprintf("%d h ago", age/time.Hour)
	case age < 60*24*time.Hour:
		return fmt.Sprintf("%d days ago", age/(24*time.Hour))
	}
	return t.UTC().Format(time.DateOnly)
}

// A paragraph is a line of a critique.
type paragraph struct {
	Heading bool
	Text    string
}

// prose shows a model's Markdown as text. Only headings are kept, so it can hold no link or image.
func prose(markdown string) (paragraphs []paragraph) {
	plain := strings.NewReplacer("**", "", `\\`, `\`, `\<`, "<", `\>`, ">", `\[`, "[", `\]`, "]", `\_`, "_", `\*`, "*", `\#`, "#")
	for line := range strings.Lines(markdown) {
		if line = strings.TrimSpace(line); line != "" {
			paragraphs = append(paragraphs, paragraph{line[0] == '#', render.Escape(plain.Replace(strings.TrimLeft(line, "# ")))})
		}
	}
	return paragraphs
}
