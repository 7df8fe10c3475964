package document

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"

	"github.com/pelletier/go-toml/v2/unstable"
)

// ParseTOML reads TOML. An array of tables is a list of maps, each on the line of its header.
func ParseTOML(text string) (*Node, error) {
	r := &tomlReader{ends: lineEndsOf(text)}
	r.parser.Reset([]byte(text))
	root := &Node{Kind: Map, Line: 1}
	table := root
	for r.parser.NextExpression() {
		var err error
		if expression := r.parser.Expression(); expression.Kind == unstable.KeyValue {
			err = r.assign(table, expression, 0)
		} else {
			table, err = r.open(root, expression)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := r.parser.Error(); err != nil {
		failure := &SyntaxError{Line: r.ends.lineAt(len(text) - 1), Message: err.Error()}
		if cause, ok := errors.AsType[*unstable.ParserError](err); ok && len(cause.Highlight) > 0 {
			offset := cap(r.parser.Data()) - cap(cause.Highlight)
			failure.Line = r.ends.lineAt(offset)
			// The parser takes the first byte of a character for all of it.
			if c, size := utf8.DecodeRuneInString(text[min(offset, len(text)):]); size > 1 {
				failure.Message = fmt.Sprintf("unexpected character %U (%s): type that part again in plain characters", c, strings.ToLower(runenames.Name(c)))
			}
		}
		return nil, failure
	}
	return root, nil
}

type tomlReader struct {
	parser unstable.Parser
	ends   lineEnds
}

// descend follows a dotted key from table up to its last part, which it returns.
func (r *tomlReader) descend(table *Node, expression *unstable.Node) (parent *Node, key string, line int, err error) {
	for parts := expression.Key(); parts.Next(); {
		key, line = string(parts.Node().Data), r.ends.lineAt(int(parts.Node().Raw.Offset))
		if parts.IsLast() {
			break
		}
		if table, err = subtable(table, key, line); err != nil {
			break
		}
	}
	return table, key, line, err
}

func subtable(table *Node, key string, line int) (*Node, error) {
	child := table.Get(key)
	if child == nil {
		child = &Node{Kind: Map, Line: line}
		table.Set(key, child)
	}
	if child.Kind == List && len(child.children) > 0 {
		child = child.children[len(child.children)-1]
	}
	if child.Kind != Map {
		return nil, repeated(key, line)
	}
	return child, nil
}

func repeated(key string, line int) error {
	return &SyntaxError{line, fmt.Sprintf("the key %q is given twice", key)}
}

// open returns the table that a header names.
func (r *tomlReader) open(root *Node, header *unstable.Node) (*Node, error) {
	parent, key, line, err := r.descend(root, header)
	if err != nil {
		return nil, err
	}
	if header.Kind == unstable.Table {
		return subtable(parent, key, line)
	}
	if parent.Get(key) == nil {
		parent.Set(key, &Node{Kind: List, Line: line})
	}
	list, table := parent.Get(key), &Node{Kind: Map, Line: line}
	if list.Kind != List {
		return nil, repeated(key, line)
	}
	list.children = append(list.children, table)
	return table, nil
}

func (r *tomlReader) assign(table *Node, pair *unstable.Node, depth int) error {
	parent, key, line, err := r.descend(table, pair)
	if err != nil {
		return err
	}
	if parent.Get(key) != nil {
		return repeated(key, line)
	}
	value, err := r.value(pair.Value(), line, depth+1)
	if err != nil {
		return err
	}
	value.Line = line
	parent.Set(key, value)
	return nil
}

func (r *tomlReader) value(from *unstable.Node, line, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, &SyntaxError{line, "values are nested too deeply"}
	}
	if from.Raw.Length > 0 {
		line = r.ends.lineAt(int(from.Raw.Offset))
	}
	n := &Node{Line: line}
	switch from.Kind {
	case unstable.Array:
		n.Kind = List
		for items := from.Children(); items.Next(); {
			child, err := r.value(items.Node(), line, depth+1)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
	case unstable.InlineTable:
		n.Kind = Map
		for pairs := from.Children(); pairs.Next(); {
			if err := r.assign(n, pairs.Node(), depth); err != nil {
				return nil, err
			}
		}
	default:
		n.text = string(from.Data)
	}
	return n, nil
}
