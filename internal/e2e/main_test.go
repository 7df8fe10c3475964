package e2e

import (
	"log"
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	// The workers of a fuzzer start in the root already.
	if _, err := os.Stat("go.mod"); err != nil {
		if err := os.Chdir("../.."); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
}
