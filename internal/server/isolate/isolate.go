// Package isolate judges each package in a child process that holds no other.
// One that exhausts the stack or memory, or never returns, then takes only that
// child with it, and there is no doubt which package it was.
package isolate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/verdict"
	"github.com/customs/customs/report"
)

// A Request is a release to judge or, if that has no ecosystem, the file at its Path.
type Request struct {
	Release customs.Release
	// File is the one archive that it is about, if that is known.
	File report.Artifact
	// Alone says that no other child is running, so that this one may have all of the memory.
	Alone bool `json:",omitempty"`
}

// Run judges in this process.
func (r Request) Run(ctx context.Context, scanner *customs.Scanner) *report.Report {
	if r.Release.Ecosystem != "" {
		return scanner.ScanRelease(ctx, r.Release)
	}
	result := scanner.Scan(ctx, r.Release.Path)
	result.Target = r.Release.Target
	return result
}

// Attach makes content the archive to judge. The caller must call remove afterwards.
func (r *Request) Attach(content io.Reader) (remove func(), err error) {
	folder, err := os.MkdirTemp("", "customs-")
	if err != nil {
		return func() {}, err
	}
	remove = func() { _ = os.RemoveAll(folder) }
	r.Release.Path = filepath.Join(folder, filepath.Base(r.File.Name))
	file, err := os.Create(r.Release.Path)
	if err != nil {
		return remove, err
	}
	_, err = io.Copy(file, content)
	return remove, errors.Join(err, file.Close())
}

// SetAside returns the report on a request that no process could finish.
func (r Request) SetAside(cause report.Cause, why string) *report.Report {
	result := verdict.NewReport(r.Release.Target, report.Engine{Version: customs.Version()})
	result.Package = report.Package{Ecosystem: r.Release.Ecosystem, Name: r.Release.Name, Version: r.Release.Version}
	result.Summary, result.Recommendations = "Not judged: "+why+".", []string{"Read it by hand before anyone installs it."}
	result.Gaps = []report.Gap{{Cause: cause, Blocking: true, Detail: "It was set aside, as " + why + ". Read it by hand, or scan it again."}}
	verdict.FromGaps(result)
	if r.File.SHA256 != "" {
		result.Artifacts = append(result.Artifacts, r.File)
	}
	return result
}

// Serve is the child's side. It returns when in ends, even in the middle of a
// request, so that no child outlives its parent.
func Serve(in io.Reader, out io.Writer, judge func(Request) *report.Report) error {
	requests, answers := json.NewDecoder(in), json.NewEncoder(out)
	if err := answers.Encode(ready); err != nil {
		return err
	}
	for {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		go func() { _ = answers.Encode(judge(request)) }() // if the parent has gone, in ends too
	}
}

const ready = "ready"

// A Pool starts a child for each request under way, and keeps them for the next. It is safe for concurrent use.
type Pool struct {
	// Command returns a command that runs Serve.
	Command func() *exec.Cmd
	// Limit is the time after which a child is taken to have stalled.
	Limit time.Duration

	// running is shared by the requests under way, and held by one that runs alone.
	running sync.RWMutex
	mu      sync.Mutex
	idle    []*child
	closed  bool
}

// Judge returns a report even if the package crashes or stalls the child. It
// fails only if ctx ends or no child can be started.
func (p *Pool) Judge(ctx context.Context, request Request) (*report.Report, error) {
	p.running.RLock()
	result, err := p.judge(ctx, request)
	p.running.RUnlock()
	if err != nil || !slices.ContainsFunc(result.Gaps, lacksMemory) {
		return result, err
	}
	p.running.Lock()
	defer p.running.Unlock()
	p.stopIdle(false)
	defer p.stopIdle(false) // it must not keep all of the memory
	request.Alone = true
	return p.judge(ctx, request)
}

func lacksMemory(gap report.Gap) bool {
	return gap.Blocking && strings.Contains(gap.Detail, "--max-memory")
}

func (p *Pool) judge(ctx context.Context, request Request) (*report.Report, error) {
	// One death may be chance, such as the system running short of memory.
	for isRetry := false; ; isRetry = true {
		c, err := p.take(ctx, isRetry)
		if err != nil {
			return nil, err
		}
		limited, cancel := context.WithTimeout(ctx, p.Limit)
		var result *report.Report
		err = c.exchange(limited, &request, &result)
		stalled := limited.Err() != nil
		cancel()
		if err == nil {
			p.put(c)
			return result, nil
		}
		switch lastWords := c.stop(); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case stalled:
			return request.SetAside(report.Interrupted, fmt.Sprintf("its analysis was still running after %s", p.Limit)), nil
		case isRetry:
			return request.SetAside(report.Internal, fmt.Sprintf("it crashed the analysis twice (%s)", lastWords)), nil
		}
	}
}

func (p *Pool) take(ctx context.Context, fresh bool) (*child, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 && !fresh {
		c := p.idle[last]
		p.idle = p.idle[:last]
		p.mu.Unlock()
		return c, nil
	}
	p.mu.Unlock()
	c, err := start(ctx, p.Command())
	if err != nil {
		return nil, fmt.Errorf("cannot start a process for the analysis: %w", err)
	}
	return c, nil
}

func (p *Pool) put(c *child) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		c.stop()
		return
	}
	p.idle = append(p.idle, c)
}

// Close ends the idle children, and each other when it has answered.
func (p *Pool) Close() { p.stopIdle(true) }

func (p *Pool) stopIdle(forGood bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		c.stop()
	}
	p.idle, p.closed = nil, p.closed || forGood
}

type child struct {
	command    *exec.Cmd
	requests   *json.Encoder
	answers    *json.Decoder
	complaints head
}

func start(ctx context.Context, command *exec.Cmd) (*child, error) {
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	c := &child{command: command, requests: json.NewEncoder(in), answers: json.NewDecoder(out)}
	command.Stderr, command.WaitDelay = &c.complaints, time.Second
	if err := command.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, c.kill)()
	var greeting string
	if err := c.answers.Decode(&greeting); err != nil || greeting != ready {
		return nil, errors.New(c.stop())
	}
	return c, nil
}

// exchange kills the child if ctx ends first.
func (c *child) exchange(ctx context.Context, request *Request, result **report.Report) error {
	spare := context.AfterFunc(ctx, c.kill)
	err := c.requests.Encode(request)
	if err == nil {
		err = c.answers.Decode(result)
	}
	if !spare() {
		return ctx.Err()
	}
	return err
}

func (c *child) kill() { _ = c.command.Process.Kill() } // it may be dead already

// stop returns how the child ended.
func (c *child) stop() string {
	c.kill()
	ending := fmt.Sprint(c.command.Wait())
	for line := range strings.Lines(string(c.complaints)) {
		if strings.HasPrefix(line, "panic:") || strings.HasPrefix(line, "fatal error:") {
			return fmt.Sprintf("%.200s", strings.TrimSpace(line))
		} else if strings.HasPrefix(line, "customs:") {
			ending += fmt.Sprintf(", %.200s", strings.TrimSpace(line))
		}
	}
	return ending
}

// A head keeps the start of what is written to it. Go says why it dies before it lists the stacks.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const size = 4 << 10
	*h = append(*h, data[:min(len(data), size-len(*h))]...)
	return len(data), nil
}
