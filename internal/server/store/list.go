package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/customs/customs/report"
)

// A Filter picks the scans that match all of its fields that are set. Its tags describe it to the API.
type Filter struct {
	Status    Status           `query:"status" enum:"none,open,confirmed,allowed"`
	State     State            `query:"state" enum:"queued,done"`
	Verdict   report.Verdict   `query:"verdict" enum:"clean,incomplete,suspicious,malicious"`
	Ecosystem report.Ecosystem `query:"ecosystem" enum:"npm,pypi"`
	Source    Source           `query:"source" enum:"api,upload,feed,gate"`
	Payload   string           `query:"payload" maxLength:"64"`
	Text      string           `query:"q" maxLength:"500" doc:"Words that must each be in the name, summary, publisher, rules, indicators or hashes"`
}

// A condition is a WHERE clause with its values.
type condition struct {
	text   string
	values []any
}

// and adds a clause, in which each ? stands for the next value.
func (c *condition) and(clause string, values ...any) {
	for _, v := range values {
		c.values = append(c.values, v)
		clause = strings.Replace(clause, "?", fmt.Sprintf("$%d", len(c.values)), 1)
	}
	c.text += " AND " + clause
}

func (f Filter) condition() *condition {
	const maxWords = 20
	c := &condition{text: " WHERE TRUE"}
	for _, field := range [][2]string{
		{"status", string(f.Status)}, {"state", string(f.State)}, {"verdict", string(f.Verdict)},
		{"ecosystem", string(f.Ecosystem)}, {"source", string(f.Source)}, {"payload", f.Payload},
	} {
		if field[1] != "" {
			c.and(field[0]+" = ?", storable(field[1], maxName))
		}
	}
	// Addresses are shown defanged, and so are pasted that way.
	literal := strings.NewReplacer("[.]", ".", "[:]", ":", "hxxp", "http", `\`, `\\`, "%", `\%`, "_", `\_`)
	words := strings.Fields(strings.ToLower(storable(f.Text, 2000)))
	for _, word := range words[:min(len(words), maxWords)] {
		c.and(`search LIKE ? ESCAPE '\'`, "%"+literal.Replace(word)+"%")
	}
	return c
}

// A Page says which part of a list is wanted.
type Page struct {
	// ByScore puts the highest score first. Otherwise the newest is.
	ByScore bool
	// After is the cursor that came with the page before.
	After string
	Limit int
}

// Cursor returns the Page.After for the scans that follow s.
func (s Scan) Cursor() string { return fmt.Sprintf("%d-%d", int(math.Round(s.Score*1000)), s.ID) }

// List returns a page of scans, and the cursor of the next if there is one.
func (s *Store) List(ctx context.Context, filter Filter, page Page) (scans []Scan, next string, err error) {
	c, order := filter.condition(), "id DESC"
	if page.ByScore {
		order = "thousandths DESC, id DESC"
	}
	if page.After != "" {
		var thousandths int32
		var id int64
		if _, err := fmt.Sscanf(page.After, "%d-%d", &thousandths, &id); err != nil {
			return nil, "", Refuse(ErrInvalid, "that is no cursor: pass the one that came with the page before")
		} else if page.ByScore {
			c.and("(thousandths, id) < (?, ?)", thousandths, id)
		} else {
			c.and("id < ?", id)
		}
	}
	scans, err = list[Scan](ctx, s.reader, fmt.Sprintf(`SELECT %s FROM scans%s ORDER BY %s LIMIT %d`, scanColumns, c.text, order, page.Limit+1), c.values...)
	if len(scans) > page.Limit {
		scans, next = scans[:page.Limit], scans[page.Limit-1].Cursor()
	}
	return scans, next, err
}

// A Group is the scans that share a payload, or one scan that has none.
type Group struct {
	// Scans come highest score first. There are at most MaxDecided of Size.
	Scans []Scan
	Size  int

	payload string
	newest  int64
}

func (g *Group) fields() []any { return []any{&g.payload, &g.newest, &g.Size} }

// Groups returns the matching scans by payload, highest score first.
func (s *Store) Groups(ctx context.Context, filter Filter, offset, limit int) ([]Group, error) {
	c := filter.condition()
	groups, err := list[Group](ctx, s.reader, fmt.Sprintf(`SELECT payload, max(id), count(*) FROM scans%s
		GROUP BY payload, CASE WHEN payload = '' THEN id END ORDER BY max(thousandths) DESC, max(id) DESC LIMIT %d OFFSET %d`, c.text, limit, offset), c.values...)
	filled := groups[:0]
	for _, g := range groups {
		members := filter.condition()
		if g.Size == 1 {
			members.and("id = ?", g.newest)
		} else {
			members.and("payload = ? AND payload <> ''", g.payload)
		}
		var failure error
		g.Scans, failure = list[Scan](ctx, s.reader, fmt.Sprintf(`SELECT %s FROM scans%s ORDER BY thousandths DESC, id DESC LIMIT %d`,
			scanColumns, members.text, MaxDecided), members.values...)
		// It is empty if someone has just decided on it.
		if err = cmp.Or(err, failure); len(g.Scans) > 0 {
			filled = append(filled, g)
		}
	}
	return filled, err
}
