package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ParseYAML returns every document of the text that is not empty.
func ParseYAML(text string) ([]*Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	// Without aliases there are fewer values than bytes; with them there could be billions.
	c := yamlConverter{valuesLeft: 2*len(text) + 1}
	var documents []*Node
	for {
		var parsed yaml.Node
		if err := decoder.Decode(&parsed); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, yamlError(err)
		}
		if len(parsed.Content) == 0 || parsed.Content[0].Tag == "!!null" {
			continue
		}
		root, err := c.convert(parsed.Content[0], 0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, root)
	}
}

// yamlError takes the line from the message, the only place where the library gives it.
func yamlError(err error) error {
	e := &SyntaxError{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if _, err := fmt.Sscanf(e.Message, "line %d:", &e.Line); err == nil {
		_, e.Message, _ = strings.Cut(e.Message, ": ")
	}
	return e
}

type yamlConverter struct{ valuesLeft int }

func (c *yamlConverter) convert(from *yaml.Node, depth int) (*Node, error) {
	if c.valuesLeft--; c.valuesLeft < 0 || depth > maxDepth {
		return nil, &SyntaxError{from.Line, "values are nested too deeply, or aliases repeat too much"}
	}
	n := &Node{Line: from.Line}
	switch from.Kind {
	case yaml.AliasNode:
		return c.convert(from.Alias, depth+1)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range from.Content {
			child, err := c.convert(item, depth+1)
			if err != nil {
				return nil, err
			}
			n.children = append(n.children, child)
		}
	case yaml.MappingNode:
		n.Kind = Map
		for i := 0; i+1 < len(from.Content); i += 2 {
			key := from.Content[i]
			child, err := c.convert(from.Content[i+1], depth+1)
			if err != nil {
				return nil, err
			}
			child.Line = key.Line
			if key.Kind == yaml.AliasNode {
				key = key.Alias
			}
			if key.Tag == "!!merge" {
				merge(n, child)
			} else {
				n.Set(key.Value, child)
			}
		}
	default:
		if from.Tag != "!!null" {
			n.text = from.Value
		}
	}
	return n, nil
}

// merge gives into the members of a map, or of a list of maps, that it lacks.
func merge(into, from *Node) {
	for _, child := range from.children {
		if from.Kind == List {
			merge(into, child)
		} else if into.Get(child.Key) == nil {
			into.Set(child.Key, child)
		}
	}
}
