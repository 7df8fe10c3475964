package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/customs/customs/internal/escape"
	"github.com/customs/customs/report"
)

// WriteJSON writes value and a line feed: indented, or else on one line.
func WriteJSON[T any](out io.Writer, value T, indented bool) error {
	data, err := encode(value, "", indented)
	if err == nil {
		_, err = out.Write(append(data, '\n'))
	}
	return err
}

func encode[T any](value T, prefix string, indented bool) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if indented {
		encoder.SetIndent(prefix, "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return escapeHidden(bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))), nil
}

// escapeHidden spells out the controls that encoding/json lets through. The
// value is the same to a parser, and safe to print on a terminal.
func escapeHidden(data []byte) []byte {
	var out []byte
	copied := 0
	for i := 0; i < len(data); {
		if data[i] < 0x7f {
			i++
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if escape.IsHidden(r) {
			out = append(out, data[copied:i]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
			copied = i + size
		}
		i += size
	}
	if out == nil {
		return data
	}
	return append(out, data[copied:]...)
}

type linesWriter struct{ out io.Writer }

func newLinesWriter(out io.Writer, _ Style) Writer { return linesWriter{out} }

func (w linesWriter) Write(r *report.Report) error { return WriteJSON(w.out, r, false) }
func (w linesWriter) Close() error                 { return nil }

type jsonWriter struct {
	out     io.Writer
	summary Summary
}

func newJSONWriter(out io.Writer, _ Style) Writer { return &jsonWriter{out: out} }

var documentStart = fmt.Sprintf("{\n  \"schema\": %d,\n  \"reports\": [", report.Schema)

func (w *jsonWriter) Write(r *report.Report) error {
	data, err := encode(r, "    ", true)
	if err != nil {
		return err
	}
	before := ","
	if w.summary.Total == 0 {
		before = documentStart
	}
	w.summary.Add(r)
	_, err = fmt.Fprintf(w.out, "%s\n    %s", before, data)
	return err
}

func (w *jsonWriter) Close() error {
	data, err := encode(w.summary, "  ", true)
	if err != nil {
		return err
	}
	before := "\n  "
	if w.summary.Total == 0 {
		before = documentStart
	}
	_, err = fmt.Fprintf(w.out, "%s],\n  \"summary\": %s\n}\n", before, data)
	return err
}
