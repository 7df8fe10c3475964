// Package mcp offers scan, diff and audit to coding agents, over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/customs/customs"
	"github.com/customs/customs/internal/audit"
	"github.com/customs/customs/report"
)

const instructions = `customs tells whether an npm or PyPI package, a skill, an MCP server, an editor extension, an Action or a repository
is malware by reading its code, which it never runs.
Call scan before you add or install a package, diff before you upgrade one, and audit to check a whole project.
Only the verdict "clean" means that nothing was found: "incomplete" is not clean. ` + notice

// maxTargets keeps one answer short enough to read.
const maxTargets = 20

type scanInput struct {
	Targets []string `json:"targets" jsonschema:"up to 20 of npm:NAME[@VERSION], pypi:NAME[@VERSION], a purl, or the path of an archive, folder or source file"`
}

type diffInput struct {
	Old string `json:"old" jsonschema:"the version in use, as npm:NAME@VERSION, pypi:NAME@VERSION, a purl or a path"`
	New string `json:"new" jsonschema:"the version to move to, written in full like old"`
}

type auditInput struct {
	Path string `json:"path,omitempty" jsonschema:"a project's folder or one lockfile; by default the server's working folder"`
}

type server struct {
	options customs.Options
	scanner *customs.Scanner
}

// Serve answers one client until it closes in, or ctx is cancelled.
func Serve(ctx context.Context, options customs.Options, in io.Reader, out io.Writer) error {
	scanner, err := customs.New(options)
	if err != nil {
		return err
	}
	defer func() { _ = scanner.Close() }() // all that it keeps is already written
	s := &server{options, scanner}
	tools := sdk.NewServer(&sdk.Implementation{Name: "customs", Version: customs.Version()}, &sdk.ServerOptions{Instructions: instructions})
	addTool(tools, "scan", "Judge whether packages are malware, without installing or running them. Use it before you add a dependency, a skill or an extension, or open a repository.", s.scan)
	addTool(tools, "diff", "Judge a new version of a package, and list what it does that the old one did not. Use it before you upgrade.", s.diff)
	addTool(tools, "audit", "Judge all that a project depends on, from its lockfiles, manifests and installed packages. Clean packages are only counted.", s.audit)
	return tools.Run(ctx, &sdk.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

func addTool[Input any](tools *sdk.Server, name, description string, handle func(context.Context, Input) (*answer, error)) {
	tool := &sdk.Tool{Name: name, Description: description, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}}
	sdk.AddTool(tools, tool, func(ctx context.Context, _ *sdk.CallToolRequest, input Input) (*sdk.CallToolResult, *answer, error) {
		result, err := handle(ctx, input)
		if err != nil {
			err = errors.New(clip(err.Error())) // it can quote a project's files
		}
		return nil, result, err
	})
}

func (s *server) scan(ctx context.Context, input scanInput) (*answer, error) {
	if len(input.Targets) == 0 || len(input.Targets) > maxTargets || slices.Contains(input.Targets, "") {
		return nil, fmt.Errorf("name from 1 to %d targets, such as npm:left-pad@1.3.0; for a whole project, call audit", maxTargets)
	}
	return answerWith(slices.Collect(s.scanner.ScanAll(ctx, input.Targets))), nil
}

func (s *server) diff(ctx context.Context, input diffInput) (*answer, error) {
	if input.Old == "" || input.New == "" {
		return nil, errors.New("name both versions, such as npm:left-pad@1.2.0 and npm:left-pad@1.3.0")
	}
	reports := slices.Collect(s.scanner.ScanAll(ctx, []string{input.Old, input.New}))
	customs.Compare(reports[0], reports[1])
	return answerWith(reports[1:]), nil
}

func (s *server) audit(ctx context.Context, input auditInput) (*answer, error) {
	projects, err := audit.Open(ctx, audit.Request{Paths: []string{cmp.Or(input.Path, ".")}, Getenv: s.options.Registry.Getenv})
	if err != nil {
		return nil, err
	}
	defer projects.Close()
	results, err := projects.Plan().Judge(ctx, s.options, report.Suspicious)
	if err != nil {
		return nil, err
	}
	var reports []*report.Report
	for result := range results {
		reports = append(reports, result.Report)
	}
	if reports == nil {
		return nil, errors.New("nothing to audit: the project lists no dependency")
	}
	return answerWith(reports), nil
}
