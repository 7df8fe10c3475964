package api

import (
	"bytes"
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/store"
	"github.com/customs/customs/report"
)

// A Submission names releases to scan.
type Submission struct {
	Targets []string `json:"targets" minItems:"1" maxItems:"1000" nullable:"false" doc:"Purls, or npm:name[@version] and pypi:name[@version]" example:"[\"pkg:npm/acorn@8.15.0\"]"`
}

// A ScanList is a page of scans, or those of a submission in its order.
type ScanList struct {
	Scans []store.Scan `json:"scans" nullable:"false"`
	Next  string       `json:"next,omitempty" doc:"The cursor of the next page, if there is one"`
	Batch int64        `json:"batch,omitempty" doc:"The number of a submission's receipt"`
}

func (a *api) addScans() {
	register(a, store.Submit, huma.Operation{
		OperationID: "submit", Method: http.MethodPost, Path: "/scans", DefaultStatus: http.StatusAccepted, Summary: "Submit releases",
		Description: "A release that has a scan already gets that one. If any target is wrong, none is taken.",
	}, a.submit)
	register(a, store.Submit, huma.Operation{
		OperationID: "upload", Method: http.MethodPost, Path: "/uploads", DefaultStatus: http.StatusAccepted, Summary: "Upload archives or source files",
		Description: "A file that has a scan already gets that one.",
	}, a.upload)
	// Described after registration, so that the body is left for the desk to read under its limit.
	a.huma.OpenAPI().Paths[Prefix+"/uploads"].Post.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: binary()},
		"multipart/form-data": {Schema: &huma.Schema{
			Type: "object", Required: []string{"file"}, Properties: map[string]*huma.Schema{"file": {Type: "array", Items: binary()}},
		}},
	}}
	register(a, store.Read, huma.Operation{
		OperationID: "batch", Method: http.MethodGet, Path: "/batches/{id}", Summary: "Get a submission's receipt, with the result of each line",
	}, func(ctx context.Context, in *ID) (*answer[store.Batch], error) {
		return answering(a.store.Batch(ctx, in.ID))
	})
	register(a, store.Read, huma.Operation{OperationID: "list", Method: http.MethodGet, Path: "/scans", Summary: "List scans"}, a.list)
	register(a, store.Read, huma.Operation{OperationID: "poll", Method: http.MethodGet, Path: "/scans/{id}", Summary: "Get a scan"}, a.poll)
	register(a, store.Read, huma.Operation{
		OperationID: "report", Method: http.MethodGet, Path: "/scans/{id}/report", Summary: "Get a scan's report",
		Responses: map[string]*huma.Response{"200": {
			Description: "What customs scan prints in that format. The default, jsonl, is the report itself.",
			Content: map[string]*huma.MediaType{
				"application/json":       {Schema: &huma.Schema{AnyOf: []*huma.Schema{schemaOf[report.Report](a), {Type: "object"}}}},
				"application/sarif+json": {}, "text/plain": {}, "text/markdown": {}, "text/html": {},
			},
		}},
	}, a.report)
	register(a, store.Read, huma.Operation{
		OperationID: "history", Method: http.MethodGet, Path: "/scans/{id}/history", Summary: "List a scan's results, decisions, deliveries and blocks",
	}, func(ctx context.Context, in *ID) (*answer[store.History], error) {
		return answering(a.store.History(ctx, in.ID))
	})
	register(a, store.Submit, huma.Operation{
		OperationID: "rescan", Method: http.MethodPost, Path: "/scans/{id}/rescan", DefaultStatus: http.StatusAccepted, Summary: "Scan again",
	}, func(ctx context.Context, in *ID) (*answer[store.Scan], error) {
		return answering(a.store.Rescan(ctx, in.ID))
	})
}

func (a *api) submit(ctx context.Context, in *struct{ Body Submission }) (*answer[ScanList], error) {
	batch, err := a.desk.Submit(ctx, in.Body.Targets)
	return answering(ScanList{Scans: batch.Scans(), Batch: batch.ID}, err)
}

type uploadInput struct {
	Name    string `query:"name" doc:"The file's name, if the body is not a form. It bears on how the file is read." example:"demo-1.0.0.tgz"`
	request *http.Request
}

func (in *uploadInput) Resolve(ctx huma.Context) []error {
	in.request, _ = humago.Unwrap(ctx)
	return nil
}

func (a *api) upload(_ context.Context, in *uploadInput) (*answer[ScanList], error) {
	batch, err := a.desk.Upload(in.request, in.Name)
	return answering(ScanList{Scans: batch.Scans(), Batch: batch.ID}, err)
}

type listInput struct {
	store.Filter
	Order  string `query:"order" enum:"newest,score" default:"newest"`
	Cursor string `query:"cursor" doc:"The value of next in the page before"`
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

func (a *api) list(ctx context.Context, in *listInput) (*answer[ScanList], error) {
	scans, next, err := a.store.List(ctx, in.Filter, store.Page{ByScore: in.Order == "score", After: in.Cursor, Limit: in.Limit})
	return answering(ScanList{Scans: scans, Next: next}, err)
}

type pollInput struct {
	ID   int64 `path:"id" minimum:"1"`
	Wait int   `query:"wait" minimum:"0" maximum:"60" doc:"Hold the answer for up to this many seconds, until the state is done"`
}

func (a *api) poll(ctx context.Context, in *pollInput) (*answer[store.Scan], error) {
	deadline := time.Now().Add(time.Duration(in.Wait) * time.Second)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 500*time.Millisecond) {
		scan, err := a.store.Scan(ctx, in.ID)
		if err != nil || scan.State == store.Done || !time.Now().Before(deadline) {
			return answering(scan, err)
		}
		time.Sleep(pause)
	}
}

type reportInput struct {
	ID     int64  `path:"id" minimum:"1"`
	Format string `query:"format" enum:"jsonl,json,text,sarif,markdown,html" default:"jsonl"`
}

type document struct {
	Type   string `header:"Content-Type" hidden:"true"`
	Policy string `header:"Content-Security-Policy" hidden:"true"`
	Body   []byte
}

func (a *api) report(ctx context.Context, in *reportInput) (*document, error) {
	read := a.store.Report
	if in.Format == "html" {
		read = a.store.WholeReport
	}
	r, err := read(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	format, _ := render.Lookup(in.Format) // the parameter takes no other
	var body bytes.Buffer
	writer := format.New(&body, render.Style{})
	err = cmp.Or(writer.Write(r), writer.Close())
	return &document{Type: mediaType(in.Format), Policy: "sandbox; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'", Body: body.Bytes()}, err
}

func mediaType(format string) string {
	switch {
	case strings.HasPrefix(format, "json"):
		return "application/json"
	case format == "sarif":
		return "application/sarif+json"
	case format == "text":
		format = "plain"
	}
	return "text/" + format + "; charset=utf-8"
}
