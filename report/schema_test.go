package report_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/customs/customs/internal/render"
	"github.com/customs/customs/report"
)

var update = flag.Bool("update", false, "rewrite schema.json, and add new fields to the promised ones")

// document is what --format json prints.
type document struct {
	Schema  int             `json:"schema"`
	Reports []report.Report `json:"reports"`
	Summary render.Summary  `json:"summary"`
}

// openSets may gain values, or be empty, so the schema gives theirs only as examples.
var openSets = []string{"Cause", "SignalKind", "Ecosystem"}

// A schema is the part of JSON Schema that the report needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Const       int                `json:"const,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Examples    []string           `json:"examples,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Maximum     *int               `json:"maximum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	OneOf       []*schema          `json:"oneOf,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Definitions map[string]*schema `json:"$defs,omitempty"`
}

// A generator takes shapes from the Go types, and words and values from their source.
type generator struct {
	definitions map[string]*schema
	// comments are by Type or Type.Field, and values by Type.
	comments map[string]string
	values   map[string][]string
}

func generate(t *testing.T) *schema {
	g := generator{map[string]*schema{}, map[string]string{}, map[string][]string{}}
	sources, _ := filepath.Glob("*.go")
	for _, source := range append(sources, "../internal/render/render.go") {
		file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, declaration := range file.Decls {
			if group, ok := declaration.(*ast.GenDecl); ok {
				g.read(group)
			}
		}
	}
	return &schema{
		Dialect: "https://json-schema.org/draft/2020-12/schema", Title: "customs report",
		Description: "The output of --format json, or one line of --format jsonl. Later releases may add fields.",
		OneOf:       []*schema{g.of(reflect.TypeFor[document]()), g.of(reflect.TypeFor[report.Report]())}, Definitions: g.definitions,
	}
}

func (g generator) read(group *ast.GenDecl) {
	words := func(comment *ast.CommentGroup) string { return strings.Join(strings.Fields(comment.Text()), " ") }
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			if set, ok := spec.Type.(*ast.Ident); ok && group.Tok == token.CONST {
				g.values[set.Name] = append(g.values[set.Name], strings.Trim(spec.Values[0].(*ast.BasicLit).Value, `"`))
			}
		case *ast.TypeSpec:
			g.comments[spec.Name.Name] = words(group.Doc)
			if record, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range record.Fields.List {
					for _, name := range field.Names {
						g.comments[spec.Name.Name+"."+name.Name] = words(field.Doc)
					}
				}
			}
		}
	}
}

func (g generator) of(t reflect.Type) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return g.of(t.Elem())
	case reflect.Slice:
		return &schema{Type: "array", Items: g.of(t.Elem())}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &schema{Type: "integer"}
	case reflect.Float64:
		return &schema{Type: "number"}
	}
	switch t {
	case reflect.TypeFor[string]():
		return &schema{Type: "string"}
	case reflect.TypeFor[time.Time]():
		return &schema{Type: "string", Format: "date-time"}
	}
	name := strings.ToUpper(t.Name()[:1]) + t.Name()[1:]
	if g.definitions[name] == nil {
		g.definitions[name] = g.define(t)
	}
	return &schema{Ref: "#/$defs/" + name}
}

func (g generator) define(t reflect.Type) *schema {
	s := &schema{Description: g.comments[t.Name()], Type: "string"}
	switch {
	case t.Kind() == reflect.Struct:
		s.Type, s.Properties = "object", map[string]*schema{}
		g.addFields(s, t)
	case slices.Contains(openSets, t.Name()):
		s.Examples = g.values[t.Name()]
	default:
		s.Enum = g.values[t.Name()]
	}
	return s
}

func (g generator) addFields(s *schema, t reflect.Type) {
	for field := range t.Fields() {
		if field.Anonymous {
			g.addFields(s, field.Type)
		}
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		property := g.of(field.Type)
		if property.Type == "number" && t != reflect.TypeFor[report.Reason]() { // all other fractions are scores
			property.Minimum, property.Maximum = new(0), new(1)
		}
		if option == "" {
			s.Required = append(s.Required, name)
			if field.Type.Kind() == reflect.Pointer {
				property = &schema{OneOf: []*schema{property, {Type: "null"}}}
			}
		}
		if name == "schema" {
			property.Const = report.Schema
		}
		property.Description, s.Properties[name] = g.comments[t.Name()+"."+field.Name], property
	}
}

// shape names a type in a few words.
func (s *schema) shape() string {
	switch {
	case s.Items != nil:
		return "list of " + s.Items.shape()
	case s.OneOf != nil:
		return s.OneOf[0].shape() + " or " + s.OneOf[1].shape()
	}
	return s.Type + strings.TrimPrefix(s.Ref, "#/$defs/")
}

// promises returns a line for each thing that a reader of reports may rely on.
func (s *schema) promises() (lines []string) {
	for name, definition := range s.Definitions {
		for _, value := range slices.Concat(definition.Enum, definition.Examples) {
			lines = append(lines, fmt.Sprintf("%s = %s", name, value))
		}
		for _, field := range slices.Sorted(maps.Keys(definition.Properties)) {
			line := fmt.Sprintf("%s.%s: %s", name, field, definition.Properties[field].shape())
			if !slices.Contains(definition.Required, field) {
				line += ", if any"
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// compare checks that a generated file is current.
func compare(t *testing.T, path, want string) {
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(got), "\r\n", "\n") != want {
		t.Errorf("%s is stale (%v): run go test ./report -update", path, err)
	}
}

func TestSchemaIsCurrent(t *testing.T) {
	text, err := json.MarshalIndent(generate(t), "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	compare(t, "schema.json", string(text)+"\n")
}

func TestFieldsAreOnlyAdded(t *testing.T) {
	path, current := fmt.Sprintf("testdata/promised-v%d.txt", report.Schema), generate(t).promises()
	promised, _ := os.ReadFile(path) // compare reports a missing file
	for line := range strings.Lines(string(promised)) {
		if line = strings.TrimSpace(line); !slices.Contains(current, line) {
			t.Errorf("%q no longer holds, which breaks the programs that read reports: add a new field instead", line)
		}
	}
	if !t.Failed() { // so that -update drops no promise
		compare(t, path, strings.Join(current, "\n")+"\n")
	}
}
