package source

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/customs/customs/internal/escape"
)

func drawn(d *Document, marks ...Mark) (rows []string) {
	for _, row := range d.Draw(0, d.Len(), marks, escape.Defanger{}) {
		text := fmt.Sprint(row.Line, " ", row.Indent)
		for _, span := range row.Spans {
			if span.Class != "" {
				span.Text = span.Class + "(" + span.Text + ")"
			}
			if span.Marked {
				span.Text = "«" + span.Text + "»"
			}
			text += span.Text
		}
		rows = append(rows, text)
	}
	return rows
}

func TestRowsAreColouredMarkedAndInert(t *testing.T) {
	got := drawn(NewDocument("a.py", "import é\r\n\n\tx = 'http://a.invalid\u202e'\n"), Mark{Start: 7, End: 9})
	if want := []string{"1 keyword(import) «é»", "2 ", `3     x = string('hxxp://a[.]invalid\u202e')`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestMinifiedCodeIsBrokenIntoStatements(t *testing.T) {
	got := drawn(NewDocument("", strings.Repeat(`if(a){b(";");c={}}`, 20)))
	if want := []string{"1 if(a){", `1   b(";");`, "1   c={}", "1 }if(a){"}; !slices.Equal(got[:4], want) {
		t.Errorf("got %q", got[:4])
	}
}

func TestVersionsStandSideBySide(t *testing.T) {
	former, present := NewDocument("", "a\nb\nc\nd\n"), NewDocument("", "a\nB\nnew\nc\n")
	want := []Pair{{0, 0, false}, {1, 1, true}, {NoRow, 2, true}, {2, 3, false}, {3, NoRow, true}}
	if got := Compare(former, present); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzRowsHoldEveryByte(f *testing.F) {
	for _, seed := range []string{"", "\n", "a\r\nb\r", "a\rb", "};{'é\\", "\xf0\x9f\x98\x80\x80", "`${{}}`,"} {
		f.Add(seed, 1)
		f.Add(seed, 200)
	}
	f.Fuzz(func(t *testing.T, piece string, times int) {
		text := strings.Repeat(piece, min(max(times, 0), 300))
		d, endings := NewDocument("a.js", text), strings.NewReplacer("\r", "", "\n", "")
		if endings.Replace(strings.Join(d.texts(), "")) != endings.Replace(text) || len(drawn(d)) != d.Len() {
			t.Fatalf("the rows are %q", d.texts())
		}
		for _, row := range d.rows {
			if offset, found := d.Offset(d.locate(row.start)); !found || offset != row.start && utf8.ValidString(text) {
				t.Fatalf("the row at %d is found at %d", row.start, offset)
			}
		}
	})
}
