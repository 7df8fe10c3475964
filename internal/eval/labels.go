package eval

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
	"github.com/customs/customs/internal/textfile"
	"github.com/customs/customs/report"
)

// A Label is what a package is known to be.
type Label string

// The labels.
const (
	Malicious Label = "malicious"
	Benign    Label = "benign"
)

// A Sample is one row of a labels file.
type Sample struct {
	// Path is as written, and Target is where that leads from the working folder.
	Path, Target string
	Ecosystem    report.Ecosystem
	Label        Label
	// Group is empty if the file gives none.
	Group string
	Line  int
}

// HeldOut reports whether the sample is in the third that is set aside: those
// for which the first eight bytes of the path's SHA-256, big-endian, divide by 3.
func (s Sample) HeldOut() bool {
	sum := sha256.Sum256([]byte(s.Path))
	return binary.BigEndian.Uint64(sum[:])%3 == 0
}

// ReadLabels reads a table with the columns path, ecosystem, label and, if
// wanted, group, in any order. Paths are relative to folder. Cells may be
// separated by tabs, commas, semicolons or bars, and rows above the header are ignored.
func ReadLabels(r io.Reader, folder string) ([]Sample, error) {
	text, err := textfile.Read(r)
	if errors.Is(err, textfile.ErrBinary) {
		return nil, fmt.Errorf("%w: save it as tab-separated text", err)
	} else if err != nil {
		return nil, err
	}
	table, err := findTable(text)
	if err != nil {
		return nil, err
	}
	var samples []Sample
	lineOf := map[string]int{}
	for _, row := range table.rows() {
		if table.isFiller(row) {
			continue
		}
		sample, err := table.sample(row, folder)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", row.line, err)
		}
		if earlier, seen := lineOf[sample.Target]; seen {
			return nil, fmt.Errorf("line %d: %q is already on line %d: keep one of the rows", row.line, sample.Path, earlier)
		}
		lineOf[sample.Target] = row.line
		samples = append(samples, sample)
	}
	return samples, nil
}

type table struct {
	separator  rune
	columns    []string
	headerLine int
	body       string
}

type row struct {
	line  int
	cells []string
}

func findTable(text string) (*table, error) {
	complaint := errors.New("no header: start the table with a row that names the columns path, ecosystem, label and group, separated by tabs")
	number, offset := 0, 0
	for line := range strings.Lines(text) {
		number++
		offset += len(line)
		for _, separator := range "\t,;|" {
			t := &table{separator: separator, headerLine: number, body: text[offset:]}
			for _, cell := range t.split(line) {
				t.columns = append(t.columns, strings.ToLower(strings.TrimLeft(textfile.Trim(cell), "# ")))
			}
			missing := slices.DeleteFunc([]string{"path", "ecosystem", "label"}, func(name string) bool {
				return slices.Contains(t.columns, name)
			})
			switch len(missing) {
			case 0:
				return t, t.checkColumns()
			case 1:
				complaint = fmt.Errorf("line %d: the header has no %q column: it needs path, ecosystem and label", number, missing[0])
			}
		}
	}
	return nil, complaint
}

func (t *table) checkColumns() error {
	for _, name := range []string{"path", "ecosystem", "label", "group"} {
		if i := slices.Index(t.columns, name); i >= 0 && slices.Contains(t.columns[i+1:], name) {
			return fmt.Errorf("line %d: two columns are named %q: rename one", t.headerLine, name)
		}
	}
	return nil
}

func (t *table) reader(text string) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = t.separator, -1
	reader.TrimLeadingSpace = t.separator != '\t'
	return reader
}

func (t *table) split(line string) []string {
	reader := t.reader(line)
	reader.LazyQuotes = true
	cells, _ := reader.Read() // with lazy quotes, only an empty line fails
	return cells
}

// rows reads cells that span lines if all quoting is sound. Otherwise it reads
// each line alone, so that a stray quote cannot swallow the rows after it.
func (t *table) rows() []row {
	var rows []row
	reader := t.reader(t.body)
	cells, err := reader.Read()
	for ; err == nil; cells, err = reader.Read() {
		line, _ := reader.FieldPos(0)
		rows = append(rows, row{t.headerLine + line, cells})
	}
	if errors.Is(err, io.EOF) {
		return rows
	}
	rows = nil
	for line := range strings.Lines(t.body) {
		rows = append(rows, row{t.headerLine + len(rows) + 1, t.split(line)})
	}
	return rows
}

func (t *table) cell(r row, column string) string {
	if i := slices.Index(t.columns, column); 0 <= i && i < len(r.cells) {
		return textfile.Trim(r.cells[i])
	}
	return ""
}

// isFiller reports whether r is blank, a rule or fence, a comment or the header again.
func (t *table) isFiller(r row) bool {
	content := textfile.Trim(strings.Join(r.cells, ""))
	return strings.Trim(content, "-=:` ") == "" || content[0] == '#' ||
		strings.EqualFold(t.cell(r, "path"), "path") && strings.EqualFold(t.cell(r, "label"), "label")
}

func (t *table) sample(r row, folder string) (Sample, error) {
	s := Sample{
		Path:      t.cell(r, "path"),
		Ecosystem: report.Ecosystem(strings.ToLower(t.cell(r, "ecosystem"))),
		Label:     Label(strings.ToLower(t.cell(r, "label"))),
		Group:     t.cell(r, "group"),
		Line:      r.line,
	}
	switch {
	case s.Path == "":
		return s, errors.New("the path is empty: fill it in, or start the row with # to skip it")
	case s.Ecosystem == "" && s.Label == "":
		return s, fmt.Errorf("%q has no ecosystem or label: separate cells with %q as the header does, or start the row with # to skip it", s.Path, t.separator)
	case !slices.Contains(Ecosystems(), string(s.Ecosystem)):
		return s, fmt.Errorf("the ecosystem is %q: use %s", t.cell(r, "ecosystem"), strings.Join(Ecosystems(), " or "))
	case s.Label != Malicious && s.Label != Benign:
		return s, fmt.Errorf("the label is %q: use malicious or benign", t.cell(r, "label"))
	}
	s.Target = resolve(folder, s.Path)
	return s, nil
}

// Ecosystems returns those that a sample may be of, in the order in which eval offers them.
func Ecosystems() []string {
	names := ecosystems.Names()
	slices.Reverse(names)
	return names
}

func resolve(folder, path string) string {
	target := filepath.Clean(path)
	if !filepath.IsAbs(path) {
		target = filepath.Join(folder, path)
	}
	if strings.Contains(path, `\`) {
		if _, err := os.Lstat(target); err != nil { // written on Windows
			return resolve(folder, strings.ReplaceAll(path, `\`, "/"))
		}
	}
	return target
}
