package export

import (
	"archive/zip"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/customs/customs/internal/eval"
	"github.com/customs/customs/internal/server/store"
)

// A sample is a decided scan as a row of labels.tsv.
type sample struct {
	scan  store.Scan
	label eval.Label
	// path is empty if eval could not use it.
	path string
}

// Labels are the decisions in force, as a corpus for customs eval.
type Labels struct {
	db      *store.Store
	samples []sample
}

// ReadLabels lists the decided scans.
func ReadLabels(ctx context.Context, db *store.Store) (*Labels, error) {
	labels := &Labels{db: db}
	for _, status := range []store.Status{store.Confirmed, store.Allowed} {
		for page, more := (store.Page{Limit: 1000}), true; more; more = page.After != "" {
			scans, next, err := db.List(ctx, store.Filter{Status: status}, page)
			for i := 0; err == nil && i < len(scans); i++ {
				err = labels.add(ctx, scans[i])
			}
			if err != nil {
				return nil, err
			}
			page.After = next
		}
	}
	return labels, nil
}

func (l *Labels) add(ctx context.Context, scan store.Scan) error {
	s := sample{scan: scan, label: eval.Benign}
	if scan.Status == store.Confirmed {
		s.label = eval.Malicious
	}
	name, err := l.db.ArchiveName(ctx, scan.ID)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	} else if err == nil && scan.Package.Ecosystem != "" {
		s.path = fmt.Sprintf("%s/%d/%s", scan.Package.Ecosystem, scan.ID, strings.Map(portable, name))
	}
	l.samples = append(l.samples, s)
	return nil
}

// portable replaces what some file system refuses in a name.
func portable(r rune) rune {
	if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
		return '_'
	}
	return r
}

// WriteTable writes labels.tsv. A scan whose archive was not kept is a comment.
func (l *Labels) WriteTable(out io.Writer) error {
	rows := [][]string{{"path", "ecosystem", "label", "group", "target"}}
	for _, s := range l.samples {
		row := []string{s.path, string(s.scan.Package.Ecosystem), string(s.label), string(s.scan.Source), s.scan.Target()}
		if s.path == "" {
			row[0] = "# no archive of a package was kept"
		}
		// A spreadsheet would take an uploaded name for a formula.
		if s.scan.Source == store.FromUpload {
			row[4] = "upload:" + row[4]
		}
		rows = append(rows, row)
	}
	table := csv.NewWriter(out)
	table.Comma = '\t'
	return table.WriteAll(rows)
}

// WriteCorpus writes a zip of labels.tsv and the archives that it lists.
func (l *Labels) WriteCorpus(ctx context.Context, out io.Writer) error {
	corpus := zip.NewWriter(out)
	table, err := corpus.Create("labels.tsv")
	if err != nil {
		return err
	}
	if err := l.WriteTable(table); err != nil {
		return err
	}
	for _, s := range l.samples {
		if s.path == "" {
			continue
		}
		archive, err := l.db.Archive(ctx, s.scan.ID)
		if err != nil {
			return err
		}
		member, err := corpus.CreateHeader(&zip.FileHeader{Name: s.path, Method: zip.Store, Modified: s.scan.JudgedAt})
		if err != nil {
			return err
		}
		if _, err := member.Write(archive.Content); err != nil {
			return err
		}
	}
	return corpus.Close()
}
