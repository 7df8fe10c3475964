// Command customs tells whether a package is malware before it runs.
package main

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/customs/customs/internal/cli"
	"github.com/customs/customs/internal/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once, unless it is the echo that wrappers such as timeout send.
	context.AfterFunc(ctx, func() { time.AfterFunc(500*time.Millisecond, stop) })
	program, _ := os.Executable() // without it, guard leaves scripts alone
	os.Exit(cli.Run(ctx, cli.Env{
		Args: os.Args[1:], Getenv: os.Getenv, Environ: os.Environ(), Program: program, PolicyFile: config.SystemPolicyFile(),
		AccountHome: sync.OnceValue(config.AccountHome), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	}))
}
