package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/export"
	"github.com/customs/customs/internal/server/store"
)

// A NewDecision is what an analyst sends.
type NewDecision struct {
	Scans    []int64      `json:"scans" minItems:"1" maxItems:"1000" nullable:"false"`
	Action   store.Action `json:"action" enum:"confirm,allow,reopen,dismiss"`
	Reason   string       `json:"reason,omitempty" maxLength:"2000" doc:"Required to allow"`
	Versions []int        `json:"versions,omitempty" maxItems:"1000" nullable:"false" doc:"The version of each scan as you read it, in the same order. If one has changed since, the answer is 409"`
}

func (a *api) addDecisions() {
	register(a, store.Admin, huma.Operation{
		OperationID: "decide", Method: http.MethodPost, Path: "/decisions", DefaultStatus: http.StatusCreated,
		Summary: "Decide on scans", Description: "The gate obeys from its next request on.",
	}, func(ctx context.Context, in *struct{ Body NewDecision }) (*answer[store.Decision], error) {
		decision := store.Decision{Action: in.Body.Action, Reason: in.Body.Reason, By: access.VisitOf(ctx).Name}
		if len(in.Body.Versions) > 0 && len(in.Body.Versions) != len(in.Body.Scans) {
			return nil, store.Refuse(store.ErrInvalid, "give one version for each scan, or none")
		}
		seen := map[int64]int{}
		for i, version := range in.Body.Versions {
			seen[in.Body.Scans[i]] = version
		}
		return answering(a.store.Decide(ctx, decision, in.Body.Scans, seen))
	})
	register(a, store.Admin, huma.Operation{
		OperationID: "undo", Method: http.MethodPost, Path: "/decisions/{id}/undo", Summary: "Take a decision back",
	}, func(ctx context.Context, in *ID) (*answer[store.Decision], error) {
		return answering(a.store.Undo(ctx, in.ID, access.VisitOf(ctx).Name))
	})
}

func (a *api) addExports() {
	register(a, store.Read, huma.Operation{
		OperationID: "osv", Method: http.MethodGet, Path: "/scans/{id}/osv", Summary: "Export a confirmed package as an OSV record",
	}, func(ctx context.Context, in *ID) (*answer[*export.OSVRecord], error) {
		return answering(export.OSV(ctx, a.store, in.ID))
	})
	register(a, store.Admin, huma.Operation{
		OperationID: "labels", Method: http.MethodGet, Path: "/labels", Summary: "Export the decisions as a corpus for customs eval",
		Responses: map[string]*huma.Response{"200": {
			Description: "labels.tsv with the archives that it lists, which hold live malware; or the table alone.",
			Content:     map[string]*huma.MediaType{"application/zip": {Schema: binary()}, "text/tab-separated-values": {}},
		}},
	}, a.labels)
}

type labelsInput struct {
	Format string `query:"format" enum:"zip,tsv" default:"zip"`
}

func (a *api) labels(ctx context.Context, in *labelsInput) (*huma.StreamResponse, error) {
	labels, err := export.ReadLabels(ctx, a.store)
	return &huma.StreamResponse{Body: func(out huma.Context) {
		out.SetHeader("Content-Disposition", `attachment; filename="labels.`+in.Format+`"`)
		var err error
		if in.Format == "tsv" {
			out.SetHeader("Content-Type", "text/tab-separated-values; charset=utf-8")
			err = labels.WriteTable(out.BodyWriter())
		} else {
			out.SetHeader("Content-Type", "application/zip")
			err = labels.WriteCorpus(ctx, out.BodyWriter())
		}
		if err != nil {
			a.log.Error("cannot export the labels", "error", err)
			panic(http.ErrAbortHandler) // so that a part does not pass for the whole
		}
	}}, err
}
