// Command customs tells whether a package is malware before it runs.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/customs/customs/internal/cli"
	"github.com/customs/customs/internal/config"
)

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once, unless it is the echo that wrappers such as timeout send.
	context.AfterFunc(ctx, func() { time.AfterFunc(500*time.Millisecond, stop) })
	program, _ := os.Executable() // without it, guard leaves scripts alone
	os.Exit(cli.Run(ctx, cli.Env{
		Args: os.Args[1:], Getenv: os.Getenv, Environ: os.Environ(), Program: program, PolicyFile: config.SystemPolicyFile(),
		AccountHome: sync.OnceValue(config.AccountHome), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}))
}

// tuneCollector trades memory for speed, up to a soft limit: a scan makes many
// short-lived trees and keeps little.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(800 << 20)
	}
}
