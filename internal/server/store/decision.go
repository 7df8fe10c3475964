package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/customs/customs/report"
)

// An Action is what an analyst decides.
type Action string

// The actions.
const (
	Confirm Action = "confirm"
	Allow   Action = "allow"
	// Reopen sets earlier decisions aside.
	Reopen Action = "reopen"
	// Dismiss takes a name under which nothing could be fetched out of the queue. It allows nothing.
	Dismiss Action = "dismiss"
)

// The limits of one decision.
const (
	MaxDecided = 1000
	MaxReason  = 2000
)

// A Decision covers one scan or several. It is never deleted, only undone.
type Decision struct {
	ID       int64     `json:"id"`
	Action   Action    `json:"action" enum:"confirm,allow,reopen,dismiss"`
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
		WHEN CASE WHEN ` + verdict + ` = 'incomplete' THEN 'dismiss' END THEN 'dismissed'
		ELSE CASE WHEN ` + verdict + ` IN ('', 'clean') THEN 'none' ELSE 'open' END END`
}

// Decide records the action, reason and author of d for all of the scans, or for none.
// If seen holds a scan's Version as the author saw it, and it has another now, the error is ErrConflict.
func (s *Store) Decide(ctx context.Context, d Decision, scans []int64, seen map[int64]int) (made Decision, err error) {
	scans = slices.Compact(slices.Sorted(slices.Values(scans)))
	switch d.Reason = strings.TrimSpace(d.Reason); {
	case !slices.Contains([]Action{Confirm, Allow, Reopen, Dismiss}, d.Action):
		return made, Refuse(ErrInvalid, "the action must be confirm, allow, reopen or dismiss")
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
			case seen[id] != 0 && seen[id] != scan.Version:
				return t.changed(scan)
			case d.Action == Dismiss && !scan.CanBeDismissed():
				return Refuse(ErrConflict, "only a name under which nothing could be fetched can be dismissed: confirm or allow scan %d", id)
			case d.Action == Confirm || d.Action == Allow:
				t.keepLater(scan)
				t.warnRecipients(d.Action, scan)
			}
		}
		made = t.decide(d, scans...)
		return nil
	})
	return made, err
}

// CanBeDismissed reports whether there is nothing to decide on.
func (s Scan) CanBeDismissed() bool {
	return s.Verdict == report.Incomplete && !s.WasRead && s.Source != FromUpload
}

func (t *transaction) changed(scan Scan) error {
	now := fmt.Sprintf("%s and %s", scan.Verdict, scan.Status)
	if d, found := oneIn[Decision](t, `SELECT `+decisionColumns+` FROM decisions WHERE id = $1`, scan.DecisionID); found {
		now += ", by the decision of " + d.By
	}
	return Refuse(ErrConflict, "scan %d has changed since you read it, and is now %s: look again, and send version %d", scan.ID, now, scan.Version)
}

// warnRecipients calls the webhook if the gate has delivered what is being confirmed.
func (t *transaction) warnRecipients(action Action, scan Scan) {
	if action != Confirm || scan.Status == Confirmed || !t.store.options.Announce {
		return
	}
	query := `SELECT 1 FROM artifacts JOIN deliveries USING (sha256) WHERE scan_id IN (` + withSiblings(idList([]int64{scan.ID})) + `) LIMIT 1`
	if _, delivered := oneIn[value[int]](t, query); delivered {
		t.enqueue(AnnounceJob{Scan: scan.ID, Verdict: scan.Verdict, Confirmed: true}, on(WebhookQueue))
	}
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
	t.exec(`UPDATE scans SET changes = changes + 1, status = `+statusFor("verdict")+covered, decision)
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

// DecisionsOn returns the decisions in force on scans, by their own IDs.
func (s *Store) DecisionsOn(ctx context.Context, scans []Scan) (map[int64]Decision, error) {
	var ids []int64
	for _, scan := range scans {
		ids = append(ids, scan.DecisionID)
	}
	decisions, err := list[Decision](ctx, s.reader, `SELECT `+decisionColumns+` FROM decisions WHERE id IN `+idList(ids))
	byID := map[int64]Decision{}
	for _, d := range decisions {
		byID[d.ID] = d
	}
	return byID, err
}

// LastDecision returns the latest that someone has made within a session's lifetime and not undone, or ErrNotFound.
func (s *Store) LastDecision(ctx context.Context, by string) (Decision, error) {
	d, err := one[Decision](ctx, s.reader, `SELECT `+decisionColumns+` FROM decisions WHERE decided_by = $1 AND undone_at = 0 ORDER BY id DESC LIMIT 1`, by)
	if errors.Is(err, ErrNotFound) || err == nil && time.Since(d.At) > SessionLifetime {
		return Decision{}, Refuse(ErrNotFound, "you have made no decision in the last %.0f hours: undo an older one on its package's page", SessionLifetime.Hours())
	}
	return d, err
}

// Covered returns the scans that a decision covers.
func (s *Store) Covered(ctx context.Context, decision int64) ([]Scan, error) {
	return list[Scan](ctx, s.reader, `SELECT `+scanColumns+` FROM scans WHERE id IN
		(SELECT scan_id FROM decided WHERE decided.decision_id = $1) ORDER BY id`, decision)
}
