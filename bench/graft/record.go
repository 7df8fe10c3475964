package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/customs/customs/report"
)

// A record is a graft's row in labels.tsv.
type record struct {
	path      string
	ecosystem report.Ecosystem
	place     place
	rule      string
	disguise  string
	site
	// host is the honest package's path in the corpus.
	host string
}

// The first four columns are those that customs eval reads. The group is the place.
const header = "path\tecosystem\tlabel\tgroup\trule\tdisguise\tfile\tline\thost\n"

func writeRecords(labels string, records []record) error {
	text := []byte(header)
	for _, r := range records {
		text = fmt.Appendf(text, "%s\t%s\tmalicious\t%s\t%s\t%s\t%s\t%d\t%s\n", r.path, r.ecosystem, r.place, r.rule, r.disguise, r.file, r.line, r.host)
	}
	return os.WriteFile(labels, text, 0o644)
}

func readRecords(labels string) (records []record, err error) {
	text, err := os.ReadFile(labels)
	if err != nil {
		return nil, err
	}
	rows, hasHeader := strings.CutPrefix(string(text), header)
	if !hasHeader || rows == "" {
		return nil, fmt.Errorf("%s lists no grafts: name the labels.tsv that graft make wrote", labels)
	}
	for row := range strings.Lines(rows) {
		cells := strings.Split(strings.TrimSuffix(row, "\n"), "\t")
		if len(cells) != 1+strings.Count(header, "\t") {
			return nil, fmt.Errorf("%s:%d: the row does not fit the header", labels, len(records)+2)
		}
		line, err := strconv.Atoi(cells[7])
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", labels, len(records)+2, err)
		}
		records = append(records, record{cells[0], report.Ecosystem(cells[1]), place(cells[3]), cells[4], cells[5], site{cells[6], line}, cells[8]})
	}
	return records, nil
}
