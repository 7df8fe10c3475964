package gate

import (
	"context"
	"fmt"
	"net/http"

	"github.com/customs/customs/report"
)

// A Protocol is how a gate serves one ecosystem's installers. Routes have no leading slash.
type Protocol struct {
	Ecosystem report.Ecosystem
	// Claims reports whether a route is its own. One protocol may leave it nil, and has all that no other claims.
	Claims func(route string) bool
	// Serve answers a GET or HEAD.
	Serve func(g *Gate, w http.ResponseWriter, r *http.Request, route string)
	// List fetches a package's files from the upstream.
	List func(context.Context, *Gate, report.Package) (Listing, error)
	// ArchiveRoute is a pattern for the route of an archive, whose first group is the package's name.
	ArchiveRoute string

	// ServeOther, if set, answers the routes that are about no package, by any method, and reports whether this was one.
	ServeOther func(g *Gate, w http.ResponseWriter, r *http.Request, route string) bool
	// Refuse, if set, answers an installer of its own that would not show the usual refusal, and reports whether it did.
	Refuse func(w http.ResponseWriter, r *http.Request, status int, reason string) bool
}

// protocolAt returns nil for a route that no protocol has.
func (g *Gate) protocolAt(route string) (found *Protocol) {
	for _, protocol := range g.protocols {
		if protocol.Claims == nil {
			found = protocol
		} else if protocol.Claims(route) {
			return protocol
		}
	}
	return found
}

func (g *Gate) list(ctx context.Context, p report.Package) (Listing, error) {
	for _, protocol := range g.protocols {
		if protocol.Ecosystem == p.Ecosystem {
			return protocol.List(ctx, g, p)
		}
	}
	return nil, fmt.Errorf("the gate does not serve %s packages", p.Ecosystem)
}
