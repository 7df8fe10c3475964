// Package api is the server's HTTP API, which describes itself at /openapi.json.
package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/internal/server/access"
	"github.com/customs/customs/internal/server/intake"
	"github.com/customs/customs/internal/server/store"
)

// Prefix is the path below which the operations are.
const Prefix = "/api/v1"

type api struct {
	huma  huma.API
	store *store.Store
	desk  *intake.Desk
	log   *slog.Logger
}

// New returns the API, to be served behind an access.Guard.
func New(desk *intake.Desk, policyFile string, log *slog.Logger) http.Handler {
	config := huma.DefaultConfig("customs", "1")
	// The page of documentation would load a script from elsewhere.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	// Text from a package must be safe to print, as in the command's own JSON.
	config.Formats = map[string]huma.Format{"application/json": safeJSON, "json": safeJSON}
	config.RejectUnknownQueryParameters = true
	config.Info.Description = "Submit packages, read their reports and decide on them. Fields are added to answers, never changed."
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	mux := http.NewServeMux()
	a := &api{huma: humago.New(mux, config), store: desk.Store, desk: desk, log: log}
	a.addScans()
	a.addDecisions()
	a.addExports()
	a.addGuards(policyFile)
	// Clients made from the description must put up with the fields of later releases.
	for name, schema := range config.Components.Schemas.Map() {
		if name != "Submission" && name != "NewDecision" {
			schema.AdditionalProperties = nil
		}
	}
	return mux
}

var safeJSON = huma.Format{
	Marshal:   func(out io.Writer, value any) error { return render.WriteJSON(out, value, false) },
	Unmarshal: json.Unmarshal,
}

// register adds an operation for a role, which is checked before the body is read.
func register[In, Out any](a *api, role store.Role, operation huma.Operation, handle func(context.Context, *In) (*Out, error)) {
	operation.Path = Prefix + operation.Path
	operation.Security = []map[string][]string{{"token": {string(role)}}}
	operation.Middlewares = huma.Middlewares{func(ctx huma.Context, next func(huma.Context)) {
		if problem := access.VisitOf(ctx.Context()).Require(role); problem != nil {
			_, w := humago.Unwrap(ctx)
			problem.Write(w)
			return
		}
		next(ctx)
	}}
	huma.Register(a.huma, operation, func(ctx context.Context, in *In) (*Out, error) {
		out, err := handle(ctx, in)
		if err != nil {
			problem := access.ProblemOf(err, a.log)
			return nil, huma.NewError(problem.Status, problem.Detail, detailsOf(err)...)
		}
		return out, nil
	})
}

// detailsOf points at each bad target of a submission.
func detailsOf(err error) (details []error) {
	lines, _ := errors.AsType[intake.BadLines](err)
	for _, line := range lines {
		details = append(details, &huma.ErrorDetail{Message: line.Why, Location: fmt.Sprintf("body.targets[%d]", line.Index), Value: line.Target})
	}
	return details
}

// An answer is a JSON body.
type answer[T any] struct{ Body T }

func answering[T any](body T, err error) (*answer[T], error) { return &answer[T]{body}, err }

func schemaOf[T any](a *api) *huma.Schema {
	return a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func binary() *huma.Schema { return &huma.Schema{Type: "string", Format: "binary"} }

// An ID is the number in a path.
type ID struct {
	ID int64 `path:"id" minimum:"1"`
}
