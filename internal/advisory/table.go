package advisory

import (
	"encoding/csv"
	"slices"
	"strings"
	"unicode"

	"github.com/customs/customs/internal/ecosystem/ecosystems"
)

// A table is known from its header, which tells the affected versions from the fixed ones.
type table struct {
	separator rune
	width     int
	// These hold the columns to read. Exports that follow purls give a scope its own.
	ecosystems, scopes, names, versions, hashes []int
}

// tableUnder returns nil unless line is a header with a column of names and one of versions.
func tableUnder(line string) *table {
	for _, separator := range "|\t;," {
		t := &table{separator: separator}
		titles := t.cells(strings.ToLower(line))
		for i, title := range titles {
			has := func(words string) bool {
				return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(title, word) })
			}
			switch {
			case has("sha hash integrity"):
				t.hashes = append(t.hashes, i)
			case strings.ContainsAny(title, "0123456789@"):
				return nil
			case has("fix safe patched clean good unaffected latest"):
			case has("ecosystem registry manager type"):
				t.ecosystems = append(t.ecosystems, i)
			case has("version"):
				t.versions = append(t.versions, i)
			case has("namespace scope"):
				t.scopes = append(t.scopes, i)
			case has("package name"):
				t.names = append(t.names, i)
			case has("affected malicious compromised"):
				t.versions = append(t.versions, i)
			}
		}
		if t.width = len(titles); len(t.names) > 0 && len(t.versions) > 0 {
			return t
		}
	}
	return nil
}

func (t *table) cells(line string) []string {
	if t.separator == '|' {
		return strings.Split(strings.Trim(strings.ReplaceAll(line, `\|`, ","), "| "), "|")
	}
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma, reader.LazyQuotes = t.separator, true
	cells, _ := reader.Read() // a line that is no row has no cells
	return cells
}

// row returns the cells that matter as one line, or line itself if it does not fit the table.
func (t *table) row(line string) string {
	if t == nil {
		return line
	}
	cells := t.cells(line)
	if len(cells) != t.width {
		return line
	}
	pick := func(columns []int) (text string) {
		for _, column := range columns {
			text += " " + cells[column]
		}
		return strings.TrimSpace(text)
	}
	name := pick(t.names[:1])
	if scope := strings.TrimPrefix(pick(t.scopes), "@"); scope != "" && !strings.Contains(name, "/") {
		name = "@" + scope + "/" + name
	}
	// The cell may say more, as in "pypi package".
	ecosystem := strings.FieldsFunc(strings.ToLower(pick(t.ecosystems)), func(r rune) bool { return !unicode.IsLetter(r) })
	if i := slices.IndexFunc(ecosystem, func(word string) bool { return slices.Contains(ecosystems.Names(), word) }); i >= 0 {
		ecosystem = ecosystem[i : i+1]
	} else if naming := ecosystems.ListedAs(pick(t.ecosystems)); naming != nil {
		ecosystem = []string{string(naming.Ecosystem)}
	} else {
		ecosystem = slices.DeleteFunc(ecosystem, func(word string) bool { return slices.Contains([]string{"package", "library", "module"}, word) })
	}
	return strings.Join([]string{strings.Join(ecosystem, " "), name, pick(t.versions), pick(t.hashes)}, " ")
}
