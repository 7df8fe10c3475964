package store

import (
	"context"
	"slices"
	"time"

	"github.com/customs/customs/report"
)

// A Judgement is one result in a scan's history.
type Judgement struct {
	Stage   Stage          `json:"stage" enum:"analysis,review"`
	Verdict report.Verdict `json:"verdict" enum:"clean,incomplete,suspicious,malicious"`
	At      time.Time      `json:"at"`
}

func (j *Judgement) fields() []any { return []any{&j.Stage, &j.Verdict, instant{&j.At}} }

// A History is all that has happened to a scan, oldest first.
type History struct {
	Results    []Judgement `json:"results"`
	Decisions  []Decision  `json:"decisions"`
	Deliveries []Delivery  `json:"deliveries"`
	Blocks     []Block     `json:"blocks" doc:"The latest 1,000"`
}

// History returns a scan's history.
func (s *Store) History(ctx context.Context, id int64) (h History, err error) {
	scan, err := s.Scan(ctx, id)
	if err != nil {
		return h, err
	}
	if h.Blocks, err = s.BlocksOf(ctx, scan.Package); err != nil {
		return h, err
	}
	slices.Reverse(h.Blocks)
	if h.Results, err = list[Judgement](ctx, s.reader, `SELECT stage, verdict, judged_at FROM results WHERE scan_id = $1 ORDER BY round, stage`, id); err != nil {
		return h, err
	}
	h.Decisions, err = list[Decision](ctx, s.reader, `SELECT `+decisionColumns+` FROM decisions WHERE id IN (SELECT decision_id FROM decided WHERE scan_id = $1) ORDER BY id`, id)
	if err != nil {
		return h, err
	}
	h.Deliveries, err = list[Delivery](ctx, s.reader, `SELECT name, sha256, recipient, address, first_at, last_at
		FROM artifacts JOIN deliveries USING (sha256) WHERE scan_id = $1 ORDER BY first_at, recipient, address`, id)
	return h, err
}
