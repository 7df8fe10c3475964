package npm

import (
	"iter"

	"github.com/customs/customs/internal/engine/ir"
)

// A gyp file is Python, and may compute, so it is read as IR. These functions
// take any node, nil included, and find nothing in one of the wrong type.

// fields yields each key of an object once, with the last value that it is given.
func fields(object *ir.Node) iter.Seq2[string, *ir.Node] {
	return func(yield func(string, *ir.Node) bool) {
		if object == nil || object.Op != ir.Map {
			return
		}
		last := make(map[string]*ir.Node, len(object.Kids))
		for _, pair := range object.Kids {
			if pair.Op == ir.Pair {
				last[pair.Kids[0].Text] = pair.Kids[1]
			}
		}
		for _, pair := range object.Kids {
			if pair.Op != ir.Pair {
				continue
			}
			key := pair.Kids[0].Text
			if value := last[key]; value != nil && !yield(key, value) {
				return
			}
			delete(last, key)
		}
	}
}

func field(object *ir.Node, key string) (value *ir.Node) {
	if object == nil || object.Op != ir.Map {
		return nil
	}
	for _, pair := range object.Kids {
		if pair.Op == ir.Pair && pair.Kids[0].Text == key {
			value = pair.Kids[1]
		}
	}
	return value
}

func items(list *ir.Node) []*ir.Node {
	if list == nil || list.Op != ir.List {
		return nil
	}
	return list.Kids
}

func textOf(n *ir.Node) string {
	if n == nil || n.Op != ir.String {
		return ""
	}
	return n.Text
}
