package store

import (
	"context"
	"time"

	"github.com/customs/customs/report"
)

// A Blocker is what stopped an install.
type Blocker string

// The blockers.
const (
	// ByGate is this server's own gate.
	ByGate Blocker = "gate"
	// ByGuard is customs guard on someone's machine, which reported it.
	ByGuard Blocker = "guard"
)

// A Block is one refusal of a package to one recipient.
type Block struct {
	Package report.Package `json:"package"`
	// File and SHA256 are empty if no file was fetched.
	File   string `json:"file,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	// Verdict can be any, or none: a decision or a policy blocks too.
	Verdict   report.Verdict `json:"verdict,omitempty" enum:"clean,incomplete,suspicious,malicious"`
	Summary   string         `json:"summary" doc:"Why. It holds text from the package"`
	Recipient string         `json:"recipient" doc:"The token's name"`
	Address   string         `json:"address"`
	By        Blocker        `json:"by" enum:"gate,guard"`
	At        time.Time      `json:"at"`
}

const blockColumns = `ecosystem, name, version, file_name, sha256, verdict, summary, recipient, address, seen_by, blocked_at`

func (b *Block) fields() []any {
	return []any{
		&b.Package.Ecosystem, &b.Package.Name, &b.Package.Version, &b.File, &b.SHA256, &b.Verdict, &b.Summary, &b.Recipient, &b.Address, &b.By, instant{&b.At},
	}
}

// RecordBlocks records all of the blocks, or none. One whose time is zero or yet to come gets the present.
func (s *Store) RecordBlocks(ctx context.Context, blocks ...Block) error {
	return s.write(ctx, func(t *transaction) error {
		for _, b := range blocks {
			p, at := normalised(b.Package), now()
			if !b.At.IsZero() {
				at = min(at, b.At.UnixMilli())
			}
			t.exec(`INSERT INTO blocks (`+blockColumns+`) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`,
				storable(string(p.Ecosystem), maxName), p.Name, p.Version, storable(b.File, maxName), storable(b.SHA256, maxName),
				storable(string(b.Verdict), maxName), storable(b.Summary, 1000), b.Recipient, b.Address, b.By, at)
		}
		return nil
	})
}

// BlocksOf returns the latest blocks of a release, newest first.
func (s *Store) BlocksOf(ctx context.Context, p report.Package) ([]Block, error) {
	p = normalised(p)
	return list[Block](ctx, s.reader, `SELECT `+blockColumns+` FROM blocks WHERE ecosystem = $1 AND name = $2 AND version = $3
		ORDER BY blocked_at DESC, id DESC LIMIT 1000`, p.Ecosystem, p.Name, p.Version)
}
