package main

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/customs/customs/report"
)

// A disguise rewrites code without changing what it does.
type disguise struct {
	name    string
	rewrite func(code string) string
}

var plain = disguise{"plain", func(code string) string { return code }}

var disguises = map[report.Ecosystem][]disguise{
	report.PyPI: {
		{"split-strings", splitStrings},
		{"base64", func(code string) string {
			return fmt.Sprintf("exec(__import__('base64').b64decode('%s'))\n", toBase64(code))
		}},
		{"zlib", func(code string) string {
			return fmt.Sprintf("import base64 as _b, zlib as _z\nexec(_z.decompress(_b.b64decode('%s')))\n", toBase64(deflated(code)))
		}},
		{"xor", func(code string) string {
			return fmt.Sprintf("exec(bytes(n ^ %d for n in [%s]))\n", mask, masked(code))
		}},
		{"off-screen", func(code string) string { return "pass" + blanks + fmt.Sprintf(";exec(bytes.fromhex('%x'))\n", code) }},
	},
	report.NPM: {
		{"split-strings", splitStrings},
		{"base64", func(code string) string {
			return fmt.Sprintf("eval(Buffer.from('%s', 'base64').toString());\n", toBase64(code))
		}},
		{"zlib", func(code string) string {
			return fmt.Sprintf("eval(require('zlib').inflateSync(Buffer.from('%s', 'base64')).toString());\n", toBase64(deflated(code)))
		}},
		{"xor", func(code string) string {
			return fmt.Sprintf("eval(String.fromCharCode(...[%s].map((n) => n ^ %d)));\n", masked(code), mask)
		}},
		{"off-screen", func(code string) string { return ";" + blanks + strings.ReplaceAll(code, "\n", " ") + "\n" }},
	},
}

const mask = 23

var (
	blanks        = strings.Repeat(" ", 400)
	stringLiteral = regexp.MustCompile(`"[^"\n]*"`)
)

func splitStrings(code string) string {
	return stringLiteral.ReplaceAllStringFunc(code, func(literal string) string {
		if len(literal) < len(`"four"`) || strings.Contains(literal, `\`) {
			return literal
		}
		return "(" + literal[:len(literal)/2] + `" + "` + literal[len(literal)/2:] + ")"
	})
}

func toBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func deflated(text string) string {
	var packed bytes.Buffer
	writer := zlib.NewWriter(&packed)
	// Writing to memory cannot fail.
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func masked(text string) string {
	var numbers []string
	for _, b := range []byte(text) {
		numbers = append(numbers, strconv.Itoa(int(b^mask)))
	}
	return strings.Join(numbers, ",")
}
