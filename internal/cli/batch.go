package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/render"
)

// batchFiles are where a run that calls no server gets its answers, and leaves its requests.
type batchFiles struct {
	*app
	answers  []string
	requests string
}

// addBatchFlags wraps the command's RunE, which must be set.
func (a *app) addBatchFlags(command *cobra.Command) {
	b, run := &batchFiles{app: a}, command.RunE
	command.Flags().StringVar(&b.requests, "batch-out", "", "write the model's open requests to `FILE`, as an OpenAI batch, and call no server")
	command.Flags().StringArrayVar(&b.answers, "batch-in", nil, "take the model's answers from a batch's output or error `FILE`; may be repeated")
	command.RunE = func(command *cobra.Command, args []string) error {
		if b.requests == "" && len(b.answers) == 0 {
			return run(command, args)
		}
		if err := b.check(args); err != nil {
			return err
		}
		batch := customs.NewBatch()
		for _, name := range b.answers {
			read := func(in io.Reader) (struct{}, error) { return struct{}{}, batch.ReadAnswers(in) }
			if _, err := readInput(command.Context(), a, name, read); err != nil {
				return fmt.Errorf("cannot read --batch-in %s: %w", name, err)
			}
		}
		a.settings.scanner.Model.Batch = batch
		if err := run(command, args); err != nil {
			return err
		}
		return b.finish(batch)
	}
}

func (b *batchFiles) check(targets []string) error {
	m := b.settings.scanner.Model
	switch {
	case m.Name == "":
		return errors.New("a batch needs a model: name one with --model")
	case m.DryRun:
		return errors.New("--dry-run asks nothing, so it has no batch: drop one of them")
	case b.requests == standardStream:
		return errors.New("--batch-out cannot be standard output, which has the results: name a file")
	case b.requests != "" && b.requests == b.settings.output:
		return errors.New("--batch-out and --output are one file: name another")
	}
	existing, err := os.Stat(b.requests)
	if err == nil && slices.ContainsFunc(slices.Concat(b.answers, targets), func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(existing, info)
	}) {
		return fmt.Errorf("--batch-out %s is also an input, and would be overwritten: name another file", b.requests)
	}
	return nil
}

func (b *batchFiles) finish(batch *customs.Batch) error {
	open, unused := batch.Counts()
	if unused > 0 {
		b.warn(render.Count(unused, "answer") + " met no request: use the targets and model flags of the run that wrote the batch, and keep its cache or give its earlier answers too")
	}
	if b.requests == "" {
		if open > 0 {
			b.warn(render.Count(open, "request") + " still open: write the next batch with --batch-out FILE")
		}
		return nil
	}
	var file bytes.Buffer
	written, err := batch.WriteRequests(&file)
	if err == nil {
		err = os.WriteFile(b.requests, file.Bytes(), 0o600)
	}
	switch {
	case err != nil:
		return failure{fmt.Errorf("cannot write --batch-out %s: %w: name a file in a folder that you can write to", b.requests, withoutPath(err))}
	case written == 0:
		b.warn("no request is open, so " + b.requests + " is empty")
	default:
		b.warn(fmt.Sprintf("wrote %s to %s: have them answered, and run again with --batch-in", render.Count(written, "request"), b.requests))
	}
	return nil
}
