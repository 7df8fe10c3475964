package document

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
)

// ParseXML returns the root element. Each element is a map of its children, of which
// the last of a name wins, and of its attributes as @name. It has its trimmed text too.
func ParseXML(text string) (*Node, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	// The text is already decoded, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	top := &Node{Kind: Map}
	open, texts := []*Node{top}, [][]byte{nil}
	for {
		token, err := decoder.Token()
		line, _ := decoder.InputPos()
		if errors.Is(err, io.EOF) && len(top.children) > 0 {
			return top.children[0], nil
		} else if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, &SyntaxError{syntax.Line, syntax.Msg}
		} else if err != nil {
			return nil, &SyntaxError{line, "it is not XML"}
		}
		last := len(open) - 1
		switch token := token.(type) {
		case xml.StartElement:
			if last == maxDepth {
				return nil, &SyntaxError{line, "it is nested too deeply"}
			}
			n := &Node{Kind: Map, Line: line}
			for _, attribute := range token.Attr {
				n.Set("@"+attribute.Name.Local, NewString(attribute.Value, line))
			}
			open[last].Set(token.Name.Local, n)
			open, texts = append(open, n), append(texts, nil)
		case xml.CharData:
			texts[last] = append(texts[last], token...)
		case xml.EndElement:
			open[last].text = strings.TrimSpace(string(texts[last]))
			open, texts = open[:last], texts[:last]
		}
	}
}

// Elements returns each child of an XML element that has a name, in the file's order.
func (n *Node) Elements(name string) (found []*Node) {
	last := n.Get(name)
	if last == nil {
		return nil
	}
	for _, earlier := range n.ignored {
		if earlier.Key == name {
			found = append(found, earlier)
		}
	}
	return append(found, last)
}
