package document

import (
	"errors"
	"strings"
	"testing"
)

func oneYAML(text string) (*Node, error) {
	documents, err := ParseYAML(text)
	if err != nil {
		return nil, err
	}
	return documents[0], nil
}

func TestValuesKnowTheirLines(t *testing.T) {
	for text, parse := range map[string]func(string) (*Node, error){
		"{/* x */ \"a\": {\"b\": 1, // y\n\"b\": [\n\"\\u0078\",\n],}}": ParseJSON,
		"base: &base\n  b:\n  - x\na:\n  <<: *base":                     oneYAML,
		"[a]\nb = [\n'x',\n]":                                           ParseTOML,
	} {
		root, err := parse(text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if items := root.All("a", "b"); len(items) != 1 || items[0].Text() != "x" || items[0].Line != 3 || root.Get("a", "b").Line != 2 {
			t.Errorf("%q: got %+v", text, items)
		}
		if root.Get("a", "b", "c", "d") != nil {
			t.Errorf("%q: found a key in a list", text)
		}
	}
}

func TestErrorsKnowTheirLines(t *testing.T) {
	bomb := "\na: &a [x, x, x, x, x, x]"
	for _, pair := range []string{"ab", "bc", "cd", "de", "ef", "fg", "gh"} {
		bomb = strings.Replace(bomb, "\na: ", "\n{a: ", 1) + ", " + pair[1:] + ": &" + pair[1:] + " [" + strings.Repeat("*"+pair[:1]+", ", 9) + "]"
	}
	for text, parse := range map[string]func(string) (*Node, error){
		"{\n'a': 1}":                     ParseJSON,
		"{}\n{}":                         ParseJSON,
		"[\n\"open]":                     ParseJSON,
		"\n" + strings.Repeat("[", 9999): ParseJSON,
		"a: 1\n b: 2":                    oneYAML,
		bomb + "}":                       oneYAML,
		"a = 1\n[a.b]":                   ParseTOML,
		"a = 1\nb = \nc = 2\n":           ParseTOML,
	} {
		_, err := parse(text)
		if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Line != 2 {
			t.Errorf("%.40q: got %v, want an error on line 2", text, err)
		}
	}
}
