package ecosystem

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// A Feed is how a registry tells of new releases.
type Feed struct {
	// Read returns what the feed holds beyond a position.
	Read func(context.Context, Poll) (Page, error)
	// NewReleases returns the versions that a change may have added, and is required if a Page has Changes.
	// It also reports whether the registry's answer is older than the change, and so worth asking for again.
	NewReleases func(context.Context, *registry.Client, Change) (releases []NewRelease, stale bool, err error)
	// OpenFor is how long a release can gain files, of which the feed does not tell.
	OpenFor time.Duration
}

// A Poll is one request to a feed.
type Poll struct {
	Address string
	// Position is that of the last page, or empty. CaughtUp is when the feed was last read to its end.
	Position string
	CaughtUp time.Time
	Registry *registry.Client
	Log      *slog.Logger
}

// A Page is what a feed held beyond a position.
type Page struct {
	Position string
	// More says that there may be another page already, and Lost that entries have dropped out unread.
	More, Lost bool
	Releases   []NewRelease
	Changes    []Change
}

// A NewRelease is one that a feed has told of.
type NewRelease struct {
	Package report.Package
	// Former is the version that users would upgrade from, or empty for none. It counts only if KnowsFormer.
	Former      string
	KnowsFormer bool
}

// A Change is an entry of a feed that gives only a package's name.
type Change struct {
	Name string
	// Revision is that of the package's document after the change, or 0.
	Revision int
	// Since is the earliest time of publication that counts as new.
	Since time.Time
}

// FetchFeed returns the body of a feed, or of a document that one points to.
func FetchFeed(ctx context.Context, client *registry.Client, ecosystem report.Ecosystem, address, accept string) ([]byte, error) {
	const maxBytes = 256 << 20
	response, err := client.Get(ctx, ecosystem, address, accept)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxBytes))
	if err != nil {
		return nil, fmt.Errorf("the answer from %s broke off: %w", registry.Redact(address), err)
	}
	return body, nil
}
