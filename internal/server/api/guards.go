package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/customs/customs/internal/company"
	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// addGuards adds what customs guard --server calls. The policy is read anew each time, so that a change needs no restart.
func (a *api) addGuards(policyFile string) {
	register(a, store.Read, huma.Operation{
		OperationID: "policy", Method: http.MethodGet, Path: company.PolicyRoute, Summary: "Get the policy, its rules and the decisions in force",
	}, func(ctx context.Context, _ *struct{}) (*answer[company.Briefing], error) {
		briefing, err := company.ReadBriefing(policyFile)
		if err == nil {
			briefing.Rulings, err = a.rulings(ctx)
		}
		return answering(briefing, err)
	})
	register(a, store.Read, huma.Operation{
		OperationID: "report-blocks", Method: http.MethodPost, Path: company.BlocksRoute, DefaultStatus: http.StatusNoContent, MaxBodyBytes: 8 << 20,
		Summary: "Report what guard has blocked", Description: "Each flagged release is also queued for a scan, so that an analyst can decide on it.",
	}, func(ctx context.Context, in *struct{ Body company.GuardBlocks }) (*struct{}, error) {
		return nil, a.recordBlocks(ctx, in.Body.Blocks)
	})
}

func (a *api) rulings(ctx context.Context) ([]company.ReleaseRuling, error) {
	files, err := a.store.RuledFiles(ctx)
	rulings, decided := []company.ReleaseRuling{}, map[string]bool{}
	for _, file := range files {
		// As at the gate, the latest decision on an archive is the one that holds.
		if decided[file.SHA256] {
			continue
		}
		if len(rulings) == 0 || rulings[len(rulings)-1].Scan != file.Scan {
			ruling := company.ReleaseRuling{Scan: file.Scan, Allowed: file.Action == store.Allow, SHA256: []string{}, Verdict: file.Seen, By: file.By, Reason: file.Reason}
			if file.Source != store.FromUpload {
				ruling.Package = file.Package
			}
			rulings = append(rulings, ruling)
		}
		if last := &rulings[len(rulings)-1]; file.SHA256 != "" {
			last.SHA256, decided[file.SHA256] = append(last.SHA256, file.SHA256), true
		}
	}
	return rulings, err
}

func (a *api) recordBlocks(ctx context.Context, reported []company.GuardBlock) error {
	visit := access.VisitOf(ctx)
	var blocks []store.Block
	var releases []store.Submission
	for _, b := range reported {
		blocks = append(blocks, store.Block{
			Package: b.Package, File: b.File, SHA256: b.SHA256, Verdict: b.Verdict, Summary: b.Summary,
			Recipient: visit.Name, Address: visit.Address, By: store.ByGuard, At: b.At,
		})
		e, unknown := ecosystems.Named(b.Package.Ecosystem)
		if unknown != nil || b.Verdict == report.Clean || b.SHA256 == "" {
			continue
		}
		if naming := ecosystems.Naming(e.Name()); naming.ValidName(b.Package.Name) && naming.IsExact(b.Package.Version) {
			releases = append(releases, store.Submission{Package: b.Package})
		}
	}
	// Submitting twice does no harm, so it comes first in case the machine has to send these again.
	if releases != nil {
		if _, err := a.store.Submit(ctx, store.FromAPI, visit.Name, releases); err != nil {
			return err
		}
	}
	return a.store.RecordBlocks(ctx, blocks...)
}
