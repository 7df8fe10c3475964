package protocol

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/customs/customs/internal/ecosystem"
	"github.com/customs/customs/internal/ecosystem/npm/naming"
	"github.com/customs/customs/internal/registry"
	"github.com/customs/customs/report"
)

// Feed follows a CouchDB change feed.
var Feed = &ecosystem.Feed{Read: readChanges, NewReleases: newReleases}

const (
	changesPerPage = "500"
	// feedDelay is how far the feed may run behind the times of publication.
	feedDelay = 24 * time.Hour
)

// A sequence is a number on npm, and a string on other CouchDB servers. Either is opaque.
type sequence string

func (s *sequence) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = sequence(data)
	}
	return nil
}

func readChanges(ctx context.Context, poll ecosystem.Poll) (ecosystem.Page, error) {
	address, err := url.Parse(poll.Address)
	if err != nil {
		return ecosystem.Page{}, err
	}
	query, since := address.Query(), poll.CaughtUp.Add(-feedDelay)
	query.Set("limit", changesPerPage)
	if poll.Position != "" {
		query.Set("since", poll.Position)
	} else if !query.Has("since") { // start from the latest change, not the registry's first
		query.Set("descending", "true")
		query.Set("limit", "1")
	}
	address.RawQuery = query.Encode()
	body, err := ecosystem.FetchFeed(ctx, poll.Registry, report.NPM, address.String(), "application/json")
	if err != nil {
		return ecosystem.Page{}, err
	}
	var document struct {
		Results []struct {
			ID      string
			Deleted bool
			Changes []struct{ Rev string }
		}
		Last sequence `json:"last_seq"`
	}
	if err = json.Unmarshal(body, &document); err == nil && document.Last == "" {
		err = errors.New("it has no last_seq")
	}
	if err != nil {
		return ecosystem.Page{}, fmt.Errorf("%s did not answer as a change feed does (%w): its path usually ends in _changes", registry.Redact(poll.Address), err)
	}
	p := ecosystem.Page{Position: string(document.Last)}
	p.More = len(document.Results) > 0 && p.Position != poll.Position
	for _, row := range document.Results {
		if row.Deleted || strings.HasPrefix(row.ID, "_design/") {
			continue
		} else if !naming.ValidName(row.ID) {
			poll.Log.Warn("the feed names something that is no package", "name", row.ID)
			continue
		}
		change := ecosystem.Change{Name: row.ID, Since: since}
		if len(row.Changes) > 0 {
			change.Revision = revisionNumber(row.Changes[0].Rev)
		}
		p.Changes = append(p.Changes, change)
	}
	return p, nil
}

// revisionNumber returns the 12 of 12-abcdef, or else 0.
func revisionNumber(revision string) int {
	digits, _, _ := strings.Cut(revision, "-")
	number, _ := strconv.Atoi(digits)
	return number
}

// newReleases returns the versions that a change may have added: the one last
// published, and all others since the change's time.
func newReleases(ctx context.Context, client *registry.Client, change ecosystem.Change) (releases []ecosystem.NewRelease, stale bool, err error) {
	registries, err := client.Registries(ctx, report.NPM, change.Name)
	if err != nil {
		return nil, false, err
	}
	body, err := ecosystem.FetchFeed(ctx, client, report.NPM, PackumentURL(registries[0], change.Name), "application/json")
	if err != nil {
		return nil, false, err
	}
	var document struct {
		Revision string `json:"_rev"`
		Versions map[string]json.RawMessage
		Time     registry.Strings
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return nil, false, fmt.Errorf("cannot read the registry's document on %s: %w", change.Name, err)
	}
	versions := slices.SortedFunc(maps.Keys(document.Versions), func(a, b string) int { return naming.Compare(a, b) })
	published, last := make([]time.Time, len(versions)), 0
	for i, version := range versions {
		if published[i], _ = time.Parse(time.RFC3339, document.Time[version]); !published[i].Before(published[last]) {
			last = i
		}
	}
	for i, version := range versions {
		if (i == last || published[i].After(change.Since)) && naming.IsExact(version) {
			releases = append(releases, ecosystem.NewRelease{
				Package: report.Package{Ecosystem: report.NPM, Name: change.Name, Version: version},
				Former:  before(version, versions[:i]), KnowsFormer: true,
			})
		}
	}
	shown := revisionNumber(document.Revision)
	return releases, 0 < shown && shown < change.Revision, nil
}

// before returns the lower version that users would upgrade from. A stable release
// is compared with a stable one, so that a beta cannot make a payload look old.
func before(version string, lower []string) string {
	for _, candidate := range slices.Backward(lower) {
		if naming.IsPrerelease(version) || !naming.IsPrerelease(candidate) {
			return candidate
		}
	}
	return ""
}
