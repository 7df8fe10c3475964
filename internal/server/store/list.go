package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/customs/customs/report"
)

// A Filter picks the scans that match all of its fields that are set. Its tags describe it to the API.
type Filter struct {
	Status    Status           `query:"status" enum:"none,open,confirmed,allowed,dismissed"`
	State     State            `query:"state" enum:"queued,done"`
	Review    State            `query:"review" enum:"queued,done"`
	Verdict   report.Verdict   `query:"verdict" enum:"clean,incomplete,suspicious,malicious"`
	Ecosystem report.Ecosystem `query:"ecosystem" enum:"npm,pypi,vscode,action,skill,repository"`
	Source    Source           `query:"source" enum:"api,upload,feed,gate"`
	Payload   string           `query:"payload" maxLength:"64"`
	Decision  int64            `query:"decision" doc:"The decision that is in force"`
	Since     time.Time        `query:"since" doc:"The earliest time of the latest verdict"`
	Text      string           `query:"q" maxLength:"500" doc:"Words that must each be in the name, purl, summary, publisher, submitter, rules, hosts, indicators, traced code, file names or hashes"`
}

// A condition is a WHERE clause with its values.
type condition struct {
	text   string
	values []any
}

func newCondition() *condition { return &condition{text: " WHERE TRUE"} }

// and adds a clause, in which each ? stands for the next value.
func (c *condition) and(clause string, values ...any) {
	for _, v := range values {
		c.values = append(c.values, v)
		clause = strings.Replace(clause, "?", fmt.Sprintf("$%d", len(c.values)), 1)
	}
	c.text += " AND " + clause
}

// isNarrow reports whether a filter leaves only a small part of a registry's stream, whatever its text.
func (f Filter) isNarrow() bool {
	return f.Status != "" && f.Status != None || f.Payload != "" || f.State == Queued || f.Review == Queued
}

// A selection is the rows of scans that a Filter picks.
type selection struct {
	*condition
	// from names the tables, and id the column that orders them fastest.
	from, id string
}

func (s *Store) selection(f Filter) selection {
	picked := selection{newCondition(), "scans", "id"}
	for _, field := range [][2]string{
		{"status", string(f.Status)}, {"state", string(f.State)}, {"review", string(f.Review)}, {"verdict", string(f.Verdict)},
		{"ecosystem", string(f.Ecosystem)}, {"source", string(f.Source)}, {"payload", f.Payload},
	} {
		if field[1] != "" {
			picked.and(field[0]+" = ?", storable(field[1], maxName))
		}
	}
	// SQLite uses a partial index only if the query spells out its condition.
	if f.Status != "" && f.Status != None {
		picked.and("status <> 'none'")
	}
	if f.Payload != "" {
		picked.and("payload <> ''")
	}
	if f.Decision != 0 {
		picked.and("decision_id = ?", f.Decision)
	}
	if !f.Since.IsZero() {
		picked.and("judged_at >= ? AND verdict <> ''", f.Since.UnixMilli())
	}
	terms := termsOf(f.Text)
	for _, t := range terms {
		// PostgreSQL's index serves LIKE on the bare column, and so is shown only the telling parts.
		// For a narrow filter, the index's list of all scans with a common word costs more than it saves.
		parts, indexed := t.telling(), !s.isSQLite() && !f.isNarrow()
		if indexed {
			parts.like(picked.condition, "scans.search")
		}
		if s.isSQLite() {
			t.like(picked.condition, "scans.search")
		} else if !indexed || !slices.Equal(parts, t) {
			t.like(picked.condition, "(scans.search || '')")
		}
	}
	if query := trigramQuery(terms); s.isSQLite() && query != "" && !f.isNarrow() {
		picked.from, picked.id = "trigrams CROSS JOIN scans ON id = trigrams.rowid", "trigrams.rowid"
		picked.and("trigrams MATCH ?", query)
	}
	return picked
}

// A Page says which part of a list is wanted.
type Page struct {
	// ByScore puts the highest score first. Otherwise the newest is.
	ByScore bool
	// After is the cursor that came with the page before.
	After string
	// Backward asks for the scans before that cursor instead.
	Backward bool
	Limit    int
}

// Cursor returns the Page.After for the scans that follow s.
func (s Scan) Cursor() string { return fmt.Sprintf("%d-%d", int(math.Round(s.Score*1000)), s.ID) }

// List returns a page of scans, and the cursor of the next in the same direction if there is one.
func (s *Store) List(ctx context.Context, filter Filter, page Page) (scans []Scan, next string, err error) {
	c, direction, beyond := s.selection(filter), " DESC", " < "
	if page.Backward {
		direction, beyond = " ASC", " > "
	}
	order := c.id + direction
	if page.ByScore {
		order = "thousandths" + direction + ", id" + direction
	}
	if page.After != "" {
		var thousandths int32
		var id int64
		if _, err := fmt.Sscanf(page.After, "%d-%d", &thousandths, &id); err != nil {
			return nil, "", Refuse(ErrInvalid, "that is no cursor: pass the one that came with the page before")
		} else if page.ByScore {
			c.and("(thousandths, id)"+beyond+"(?, ?)", thousandths, id)
		} else {
			c.and(c.id+beyond+"?", id)
		}
	}
	query := fmt.Sprintf(`SELECT %s FROM %s%s ORDER BY %s LIMIT %d`, scanColumns, c.from, c.text, order, page.Limit+1)
	if scans, err = list[Scan](ctx, s.planner(), query, c.values...); len(scans) > page.Limit {
		scans, next = scans[:page.Limit], scans[page.Limit-1].Cursor()
	}
	if page.Backward {
		slices.Reverse(scans)
	}
	return scans, next, err
}

// Scans returns those of the IDs that exist, in rising order.
func (s *Store) Scans(ctx context.Context, ids []int64) ([]Scan, error) {
	return list[Scan](ctx, s.reader, `SELECT `+scanColumns+` FROM scans WHERE id IN `+idList(ids)+` ORDER BY id`)
}

// idList returns numbers as a list in SQL, which cannot be empty.
func idList(ids []int64) string {
	text := []byte("(0")
	for _, id := range ids {
		text = strconv.AppendInt(append(text, ','), id, 10)
	}
	return string(text) + ")"
}

// A Count is the length of a list or, if More is set, a number that its length exceeds.
type Count struct {
	N    int
	More bool
}

// Count returns how many scans match. It stops early where the rest would take a look at every scan.
func (s *Store) Count(ctx context.Context, f Filter) (Count, error) {
	const enough = 1000
	if f == (Filter{Verdict: f.Verdict, Since: f.Since}) && isTallied(f.Since) {
		return s.tallied(ctx, f)
	}
	c, limit := s.selection(f), enough
	if f.isNarrow() || !f.Since.IsZero() && f.Text == "" {
		limit = math.MaxInt32
	}
	n, err := one[value[int]](ctx, s.planner(), fmt.Sprintf(`SELECT count(*) FROM (SELECT 1 FROM %s%s LIMIT %d) AS found`, c.from, c.text, int64(limit)+1), c.values...)
	return Count{min(n.v, limit), n.v > limit}, err
}
