package cli

import (
	"bytes"
	"io"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// A progress is a bar on standard error, and a writer of results that keeps
// clear of it. Without a terminal, or for one target, it is only the writer.
type progress struct {
	results   io.Writer
	container *mpb.Progress
	bar       *mpb.Bar
	// sharesScreen says that results must go above the bar, in whole lines;
	// partial holds a line that has not ended yet.
	sharesScreen bool
	partial      []byte
}

func (a *app) startProgress(total int, results io.Writer) *progress {
	p := &progress{results: results}
	if total < 2 || a.terminalOf(a.Stderr) == nil {
		return p
	}
	p.sharesScreen = a.terminalOf(results) != nil
	p.container = mpb.New(mpb.WithOutput(a.Stderr), mpb.WithWidth(40))
	// A total set afterwards does not complete the bar, which so lasts until stop.
	p.bar = p.container.AddBar(0,
		mpb.PrependDecorators(decor.Name("scanning "), decor.CountersNoUnit("%d/%d")),
		mpb.AppendDecorators(decor.Percentage(), decor.Name(" "), decor.Elapsed(decor.ET_STYLE_GO)))
	p.bar.SetTotal(int64(total), false)
	return p
}

func (p *progress) Write(data []byte) (int, error) {
	if !p.sharesScreen {
		return p.results.Write(data)
	}
	p.partial = append(p.partial, data...)
	end := bytes.LastIndexByte(p.partial, '\n') + 1
	if _, err := p.container.Write(p.partial[:end]); err != nil {
		return 0, err
	}
	p.partial = p.partial[end:]
	return len(data), nil
}

func (p *progress) advance() {
	if p.bar != nil {
		p.bar.Increment()
	}
}

// stop removes the bar. Later results are written directly.
func (p *progress) stop() error {
	if p.bar == nil {
		return nil
	}
	p.bar.Abort(true)
	p.container.Wait()
	p.sharesScreen = false
	_, err := p.results.Write(p.partial)
	return err
}
