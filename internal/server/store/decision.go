package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// An Action is what an analyst decides.
type Action string

// The actions.
const (
	Confirm Action = "confirm"
	Allow   Action = "allow"
	// Reopen sets earlier decisions aside.
	Reopen Action = "reopen"
)

// The limits of one decision.
const (
	MaxDecided = 1000
	MaxReason  = 2000
)

// A Decision covers one scan or several. It is never deleted, only undone.
type Decision struct {
	ID       int64     `json:"id"`
	Action   Action    `json:"action" enum:"confirm,allow,reopen"`
	Reason   string    `json:"reason"`
	By       string    `json:"by"`
	At       time.Time `json:"at"`
	Count    int       `json:"count" doc:"How many scans it covers"`
	UndoneBy string    `json:"undone_by,omitempty"`
	UndoneAt time.Time `json:"undone_at,omitzero" required:"false"`
}

const decisionColumns = `id, action, reason, decided_by, decided_at, (SELECT count(*) FROM decided WHERE decision_id = id), undone_by, undone_at`

func (d *Decision) fields() []any {
	return []any{&d.ID, &d.Action, &d.Reason, &d.By, instant{&d.At}, &d.Count, &d.UndoneBy, instant{&d.UndoneAt}}
}

// statusFor returns the expression for a scan's status, given that for its verdict.
func statusFor(verdict string) string {
	return `CASE (SELECT action FROM decisions WHERE decisions.id = decision_id) WHEN 'confirm' THEN 'confirmed' WHEN 'allow' THEN 'allowed'
		ELSE CASE WHEN ` + verdict + ` IN ('', 'clean') THEN 'none' ELSE 'open' END END`
}

// Decide records the action, reason and author of d for all of the scans, or for none.
func (s *Store) Decide(ctx context.Context, d Decision, scans []int64) (made Decision, err error) {
	scans = slices.Compact(slices.Sorted(slices.Values(scans)))
	switch d.Reason = strings.TrimSpace(d.Reason); {
	case d.Action != Confirm && d.Action != Allow && d.Action != Reopen:
		return made, Refuse(ErrInvalid, "the action must be confirm, allow or reopen")
	case d.Action == Allow && d.Reason == "":
		return made, Refuse(ErrInvalid, "give a reason for allowing it")
	case utf8.RuneCountInString(d.Reason) > MaxReason:
		return made, Refuse(ErrInvalid, "keep the reason to %d characters", MaxReason)
	case len(scans) == 0 || len(scans) > MaxDecided:
		return made, Refuse(ErrInvalid, "name from 1 to %d scans", MaxDecided)
	}
	err = s.write(ctx, func(t *transaction) error {
		for _, id := range scans {
			switch scan, found := t.lock(id); {
			case !found:
				return noSuchScan(id)
			case scan.Verdict == "":
				return Refuse(ErrConflict, "scan %d has no verdict yet: decide when its state is done", id)
			case d.Action != Reopen:
				t.keepLater(scan)
			}
		}
		made = t.decide(d, scans...)
		return nil
	})
	return made, err
}

// decide needs the scans locked.
func (t *transaction) decide(d Decision, scans ...int64) Decision {
	d.At, d.Count, d.Reason = time.UnixMilli(now()).UTC(), len(scans), storable(d.Reason, MaxReason*utf8.UTFMax)
	id, _ := oneIn[value[int64]](t, `INSERT INTO decisions (action, reason, decided_by, decided_at) VALUES ($1, $2, $3, $4) RETURNING id`,
		d.Action, d.Reason, d.By, d.At.UnixMilli())
	d.ID = id.v
	for _, scan := range scans {
		t.exec(`INSERT INTO decided (scan_id, decision_id) VALUES ($1, $2)`, scan, d.ID)
	}
	t.applyLatest(d.ID)
	return d
}

// applyLatest gives each scan that a decision covers the latest one that is not undone.
func (t *transaction) applyLatest(decision int64) {
	const covered = ` WHERE id IN (SELECT scan_id FROM decided WHERE decided.decision_id = $1)`
	t.exec(`UPDATE scans SET decision_id = (SELECT max(decisions.id) FROM decided JOIN decisions ON decisions.id = decided.decision_id
		WHERE scan_id = scans.id AND undone_at = 0)`+covered, decision)
	t.exec(`UPDATE scans SET status = `+statusFor("verdict")+covered, decision)
	t.revises = true
}

func noSuchDecision(id int64) error { return Refuse(ErrNotFound, "there is no decision %d", id) }

// Undo takes a decision back, so that each of its scans stands as it would without it.
func (s *Store) Undo(ctx context.Context, id int64, by string) (d Decision, err error) {
	err = s.write(ctx, func(t *transaction) error {
		for _, scan := range listIn[value[int64]](t, `SELECT scan_id FROM decided WHERE decision_id = $1 ORDER BY scan_id`, id) {
			t.lock(scan.v)
		}
		changed := t.exec(`UPDATE decisions SET undone_by = $2, undone_at = $3 WHERE id = $1 AND undone_at = 0`, id, by, now())
		var found bool
		if d, found = oneIn[Decision](t, `SELECT `+decisionColumns+` FROM decisions WHERE id = $1`, id); !found {
			return noSuchDecision(id)
		} else if changed == 0 {
			return Refuse(ErrConflict, "decision %d was already undone, by %s", id, d.UndoneBy)
		}
		t.applyLatest(id)
		return nil
	})
	return d, err
}

// Decision returns the decision with an ID.
func (s *Store) Decision(ctx context.Context, id int64) (Decision, error) {
	d, err := one[Decision](ctx, s.reader, `SELECT `+decisionColumns+` FROM decisions WHERE id = $1`, id)
	if errors.Is(err, ErrNotFound) {
		err = noSuchDecision(id)
	}
	return d, err
}
