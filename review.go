package customs

import (
	"context"
	"io"

	"github.com/customs/customs/internal/panel"
	"github.com/customs/customs/internal/scan"
	"github.com/customs/customs/report"
)

// ErrNotOneFile is returned by Review for an archive or a folder, which ReviewTarget takes.
var ErrNotOneFile = scan.ErrNotOneFile

// Review holds the three-stage panel on one source file, flagged or not, with
// the built-in reviewer if no model is set. Reports written elsewhere, if
// given, take the place of the first stage. The result has one entry in
// Reviews, or none if the file could not be read.
func (s *Scanner) Review(ctx context.Context, file string, given []report.Assessment) (*report.Report, error) {
	return s.scanner.Review(ctx, file, given)
}

// ReviewTarget is Review for whatever Scan takes. Of a package it reviews the
// files with a finding, a flaw or a doubt, worst first, or else the one that
// runs first. Reports written elsewhere are taken to be about the first of those.
func (s *Scanner) ReviewTarget(ctx context.Context, target string, given []report.Assessment) *report.Report {
	return s.scanner.ReviewTarget(ctx, target, given)
}

// ReadReports reads reports that were written elsewhere, for Review: JSON, an
// array or JSON Lines, with scores nested or flat, or else prose or Markdown.
func ReadReports(in io.Reader) ([]report.Assessment, error) { return panel.ReadReports(in) }
