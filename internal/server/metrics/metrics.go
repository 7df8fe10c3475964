// Package metrics counts events, and writes them in Prometheus's text format.
// The usual client library would add to the start-up time of every command.
package metrics

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Counter has one label, whose values must be few and our own.
type Counter struct {
	name, help, label string

	mu     sync.Mutex
	values map[string]float64
}

// Add adds to the count with a value of the label.
func (c *Counter) Add(labelValue string, amount float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values[labelValue] += amount
}

// A Set holds the counters of one process.
type Set struct {
	Requests, Gate, Results, Seconds, Tokens, Webhooks, Polls *Counter

	all []*Counter
}

// New returns counters at zero.
func New() *Set {
	s := &Set{}
	add := func(name, label, help string) *Counter {
		c := &Counter{name: name, help: help, label: label, values: map[string]float64{}}
		s.all = append(s.all, c)
		return c
	}
	s.Requests = add("http_requests_total", "code", "Requests answered.")
	s.Gate = add("gate_decisions_total", "outcome", "Requests for an archive at the gate.")
	s.Results = add("results_total", "verdict", "Analyses recorded.")
	s.Seconds = add("analysis_seconds_total", "verdict", "Time that those took, with their downloads.")
	s.Tokens = add("model_tokens_total", "direction", "Tokens spent on review.")
	s.Webhooks = add("webhook_calls_total", "outcome", "Calls to the webhook.")
	s.Polls = add("feed_failures_total", "ecosystem", "Reads of a feed that failed.")
	return s
}

// A Page is the answer to a scrape.
type Page struct{ strings.Builder }

// Counters adds those of a Set.
func (p *Page) Counters(s *Set) {
	for _, c := range s.all {
		c.mu.Lock()
		p.family("counter", c.name, c.help, c.label, c.values)
		c.mu.Unlock()
	}
}

// Gauge adds a present value for each value of a label.
func (p *Page) Gauge(name, label, help string, values map[string]float64) {
	p.family("gauge", name, help, label, values)
}

func (p *Page) family(kind, name, help, label string, values map[string]float64) {
	fmt.Fprintf(&p.Builder, "# HELP customs_%s %s\n# TYPE customs_%[1]s %[3]s\n", name, help, kind)
	for _, labelValue := range slices.Sorted(maps.Keys(values)) {
		fmt.Fprintf(&p.Builder, "customs_%s{%s=%q} %g\n", name, label, labelValue, values[labelValue])
	}
}
