package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/term"

	"github.com/customs/customs/internal/render"
)

// standardStream is the file name that stands for standard input or output.
const standardStream = "-"

// readInput passes the named file, or standard input, to read.
func readInput[T any](ctx context.Context, a *app, path string, read func(io.Reader) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	// A read from a terminal or a pipe cannot be cancelled, only left behind.
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() { done <- r }()
		if path == standardStream {
			r.value, r.err = read(a.Stdin)
			return
		}
		var file io.ReadCloser
		if file, r.err = os.Open(path); r.err == nil {
			defer file.Close()
			r.value, r.err = read(file)
		}
	}()
	select {
	case r := <-done:
		return r.value, withoutPath(r.err)
	case <-ctx.Done():
		var none T
		return none, failure{errors.New("interrupted")}
	}
}

// withoutPath drops the system call and path from an error, for a message that names the file itself.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// withOutput passes write the stream that results go to. Commands call it once
// nothing else can be wrong with their usage, since it empties the file.
// It refuses a file that is one of inputs.
func (a *app) withOutput(inputs []string, write func(io.Writer, render.Style) error) error {
	path := a.settings.output
	if path == "" || path == standardStream {
		return writeFailure("standard output", write(a.Stdout, a.styleOf(a.Stdout)))
	}
	if existing, err := os.Stat(path); err == nil && existing.Mode().IsRegular() {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(existing, info) {
				return fmt.Errorf("--output %s is also an input, and would be overwritten: name another file", path)
			}
		}
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("cannot create --output %s: %w: name a file in a folder that you can write to", path, withoutPath(err))
	}
	err = write(file, a.styleOf(file))
	return writeFailure(path, cmp.Or(err, file.Close()))
}

func writeFailure(name string, err error) error {
	if err == nil || errors.As(err, &failure{}) {
		return err
	}
	return failure{fmt.Errorf("cannot write results to %s: %w", name, withoutPath(err))}
}

// terminalOf returns the file behind stream if that is a terminal with cursor control.
func (a *app) terminalOf(stream io.Writer) *os.File {
	if file, ok := stream.(*os.File); ok && a.Getenv("TERM") != "dumb" && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

func (a *app) styleOf(stream io.Writer) render.Style {
	const narrowest, widest = 40, 120
	terminal := a.terminalOf(stream)
	if terminal == nil {
		return render.Style{}
	}
	style := render.Style{Colour: a.Getenv("NO_COLOR") == "" && enableColour(terminal)}
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width >= narrowest {
		style.Width = min(width, widest)
	}
	return style
}
