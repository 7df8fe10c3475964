package store

import (
	"cmp"
	"context"
	"slices"
)

// A Group is the scans that share a payload and, if decided, a decision; or one scan that has no payload.
type Group struct {
	// Scans are the first few of Size.
	Scans []Scan
	Size  int
	// Members picks them all, if there are several.
	Members Filter
}

// A Grouping is a page of groups.
type Grouping struct {
	Groups []Group
	// Rows counts the groups of all pages, and Scans their members.
	Rows, Scans int
}

// A groupMember is as much of a scan as grouping needs, all of which one index holds.
type groupMember struct {
	payload      string
	id, decision int64
	thousandths  int
}

func (m *groupMember) fields() []any { return []any{&m.payload, &m.id, &m.decision, &m.thousandths} }

// Groups returns the scans of one status that match, by payload, highest score first.
// The status cannot be None. The rest are few enough to group here, faster than SQLite would.
func (s *Store) Groups(ctx context.Context, filter Filter, offset, limit int) (Grouping, error) {
	const named = 8
	c, decision := s.selection(filter), "coalesce(decision_id, 0)"
	if filter.Status == Waiting {
		decision = "0"
	}
	if s.isSQLite() {
		c.from += " INDEXED BY scans_in_triage"
	}
	members, err := list[groupMember](ctx, s.planner(), `SELECT payload, id, `+decision+`, thousandths FROM `+c.from+c.text, c.values...)
	if err != nil {
		return Grouping{}, err
	}
	all := grouped(members)
	page, wanted := Grouping{Rows: len(all), Scans: len(members)}, all[min(offset, len(all)):min(offset+limit, len(all))]
	var ids []int64
	for _, group := range wanted {
		for _, m := range group[:min(len(group), named)] {
			ids = append(ids, m.id)
		}
	}
	scans, err := s.Scans(ctx, ids)
	for _, group := range wanted {
		g := Group{Size: len(group), Members: filter}
		g.Members.Payload, g.Members.Decision = group[0].payload, group[0].decision
		for _, m := range group[:min(len(group), named)] {
			// Someone may have just decided on it.
			if scan, found := withID(scans, m.id); found && scan.Status == filter.Status {
				g.Scans = append(g.Scans, *scan)
			}
		}
		if len(g.Scans) > 0 {
			page.Groups = append(page.Groups, g)
		}
	}
	return page, err
}

// grouped puts the highest score first and then the newest, within groups and among them.
func grouped(members []groupMember) [][]groupMember {
	slices.SortFunc(members, func(a, b groupMember) int { return cmp.Or(b.thousandths-a.thousandths, cmp.Compare(b.id, a.id)) })
	places, groups := make(map[groupMember]int, len(members)), make([][]groupMember, 0, len(members))
	for i, m := range members {
		key := groupMember{payload: m.payload, decision: m.decision}
		if place, found := places[key]; found && m.payload != "" {
			groups[place] = append(groups[place], m)
		} else {
			places[key], groups = len(groups), append(groups, members[i:i+1:i+1])
		}
	}
	return groups
}

// withID looks among scans that are in rising order.
func withID(scans []Scan, id int64) (*Scan, bool) {
	if at, found := slices.BinarySearchFunc(scans, id, func(s Scan, id int64) int { return cmp.Compare(s.ID, id) }); found {
		return &scans[at], true
	}
	return nil, false
}
