package store

import (
	"context"
	"fmt"
	"time"

	"github.com/customs/customs/report"
)

// A Passage is a delivery or a block, with the scan of its package.
type Passage struct {
	// Scan is 0 for a package that guard blocked and this server has not scanned.
	Scan    int64
	Package report.Package
	File    string
	// Verdict is the one at the time for a block, and the present one for a delivery.
	Verdict report.Verdict
	Status  Status
	// Summary and By are set for a block. Hosts is as in Scan.
	Summary, Hosts     string
	By                 Blocker
	Recipient, Address string
	First, Last        time.Time
}

func (p *Passage) fields() []any {
	return []any{
		&p.Scan, &p.Package.Ecosystem, &p.Package.Name, &p.Package.Version, &p.File, &p.Verdict, &p.Status,
		&p.Summary, &p.Hosts, &p.By, &p.Recipient, &p.Address, instant{&p.First}, instant{&p.Last},
	}
}

// A Traffic picks passages.
type Traffic struct {
	// Blocked asks for blocks, and not deliveries.
	Blocked bool
	// Recipient is a token's whole name. Text is words that must each be in the package, file, token or address.
	Recipient, Text string
	// Harmful leaves only the deliveries of what is confirmed, or flagged and not yet decided.
	Harmful bool
}

// A file can be in several scans. The one that says most about it comes first.
const scanOfDelivery = `SELECT id FROM artifacts JOIN scans ON id = scan_id WHERE artifacts.sha256 = deliveries.sha256
	ORDER BY status = 'confirmed' DESC, source = 'upload', decision_id IS NULL, id DESC LIMIT 1`

func (t Traffic) condition() *condition {
	c := newCondition()
	if t.Recipient != "" {
		c.and("recipient = ?", storable(t.Recipient, maxName))
	}
	text := `lower(ecosystem || ':' || name || '@' || version || ' ' || file_name || ' ' || sha256 || ' ' || recipient || ' ' || address)`
	if !t.Blocked {
		text = `lower(recipient || ' ' || address || ' ' || deliveries.sha256 || ' ' ||
			coalesce((SELECT key || ' ' || artifacts.name FROM artifacts JOIN scans ON id = scan_id WHERE artifacts.sha256 = deliveries.sha256 ORDER BY source = 'upload' LIMIT 1), ''))`
	}
	for _, term := range termsOf(t.Text) {
		term.like(c, text)
	}
	if t.Harmful && !t.Blocked {
		c.and(`sha256 IN (SELECT artifacts.sha256 FROM scans JOIN artifacts ON scan_id = id WHERE status IN ('open', 'confirmed'))`)
	}
	return c
}

// CountPassages returns how many there are.
func (s *Store) CountPassages(ctx context.Context, t Traffic) (int, error) {
	c, table := t.condition(), "deliveries"
	if t.Blocked {
		table = "blocks"
	}
	n, err := one[value[int]](ctx, s.reader, `SELECT count(*) FROM `+table+c.text, c.values...)
	return n.v, err
}

// Passages returns a page of them, latest first.
func (s *Store) Passages(ctx context.Context, t Traffic, offset, limit int) ([]Passage, error) {
	c := t.condition()
	query := `SELECT coalesce(id, 0), coalesce(ecosystem, ''), coalesce(scans.name, ''), coalesce(version, ''), coalesce(artifacts.name, deliveries.sha256),
			coalesce(verdict, ''), coalesce(status, ''), '', '', '', recipient, address, first_at, last_at
		FROM (SELECT * FROM deliveries%s ORDER BY last_at DESC, sha256, recipient, address LIMIT %d OFFSET %d) AS deliveries
		LEFT JOIN scans ON id = (` + scanOfDelivery + `) LEFT JOIN artifacts ON scan_id = id AND artifacts.sha256 = deliveries.sha256
		ORDER BY last_at DESC, deliveries.sha256, recipient, address`
	if t.Blocked {
		query = `SELECT coalesce(scans.id, 0), blocks.ecosystem, blocks.name, blocks.version, blocks.file_name, blocks.verdict, coalesce(status, ''),
				blocks.summary, coalesce(hosts, ''), seen_by, recipient, address, blocked_at, blocked_at
			FROM (SELECT * FROM blocks%s ORDER BY blocked_at DESC, id DESC LIMIT %d OFFSET %d) AS blocks
			LEFT JOIN scans ON scans.id = (SELECT id FROM scans WHERE ecosystem = blocks.ecosystem AND name = blocks.name AND version = blocks.version
				AND source <> 'upload' ORDER BY status = 'confirmed' DESC, thousandths DESC, id LIMIT 1)
			ORDER BY blocked_at DESC, blocks.id DESC`
	}
	return list[Passage](ctx, s.reader, fmt.Sprintf(query, c.text, limit, offset), c.values...)
}

// Recipients returns the names of the tokens that have received a file of any of the scans' releases.
func (s *Store) Recipients(ctx context.Context, scans []Scan) (names []string, err error) {
	var ids []int64
	for _, scan := range scans {
		ids = append(ids, scan.ID)
	}
	rows, err := list[value[string]](ctx, s.reader, `SELECT DISTINCT recipient FROM artifacts JOIN deliveries USING (sha256)
		WHERE scan_id IN (`+withSiblings(idList(ids))+`) ORDER BY recipient`)
	for _, row := range rows {
		names = append(names, row.v)
	}
	return names, err
}

// withSiblings returns a query for some scans and the others of their releases. The gate
// makes a scan of each file, and confirming one file blocks the whole release.
func withSiblings(ids string) string {
	return `SELECT id FROM scans WHERE id IN ` + ids + ` UNION SELECT others.id FROM scans JOIN scans AS others USING (name, version, ecosystem)
		WHERE scans.id IN ` + ids + ` AND scans.source <> 'upload' AND others.source <> 'upload'`
}

// DeliveriesOfRelease is the deliveries of a scan's history, with those of its release's other files.
func (s *Store) DeliveriesOfRelease(ctx context.Context, id int64) ([]Delivery, error) {
	return list[Delivery](ctx, s.reader, `SELECT DISTINCT name, sha256, recipient, address, first_at, last_at FROM artifacts JOIN deliveries USING (sha256)
		WHERE scan_id IN (`+withSiblings(idList([]int64{id}))+`) ORDER BY first_at, recipient, address`)
}
