package customs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/customs/customs"
)

func Example() {
	scanner, err := customs.New(customs.Options{})
	if err != nil {
		log.Fatal(err)
	}
	r := scanner.Scan(context.Background(), "examples/leaky-setup")
	fmt.Printf("%s: %s\n", r.Verdict, r.Summary)
	for _, finding := range r.Findings {
		fmt.Printf("%s:%d: %s\n", finding.File, finding.Line, finding.Rule)
	}
	// Output:
	// malicious: Sends every environment variable to collect.invalid while it installs.
	// setup.py:14: exfiltration/environment
}

func ExampleScanner_ScanAll() {
	scanner, err := customs.New(customs.Options{Jobs: 2})
	if err != nil {
		log.Fatal(err)
	}
	for r := range scanner.ScanAll(context.Background(), []string{"examples/leaky-setup", "missing.whl"}) {
		fmt.Println(r.Target, r.Verdict)
	}
	// Output:
	// examples/leaky-setup malicious
	// missing.whl incomplete
}
