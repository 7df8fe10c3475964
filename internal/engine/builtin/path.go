package builtin

import (
	"strings"

	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// JoinPath joins the parts of a path. One that starts with a slash starts it anew.
func JoinPath(m *interp.Machine, parts []value.Value) value.Value { return JoinParts(m, parts, true) }

// AppendPath is JoinPath for APIs to which a leading slash is only a separator.
func AppendPath(m *interp.Machine, parts []value.Value) value.Value {
	return JoinParts(m, parts, false)
}

// JoinParts is JoinPath if rootRestarts, and else AppendPath.
func JoinParts(m *interp.Machine, parts []value.Value, rootRestarts bool) value.Value {
	joined := value.String("")
	for i, part := range parts {
		part = value.PathOf(part)
		switch text := part.Text(); {
		case i == 0 || joined.IsKnownText() && joined.Text() == "":
			joined = part.With(joined.Taint)
		case strings.HasPrefix(text, interp.PackageRoot) || strings.HasPrefix(text, "/") && rootRestarts:
			joined = part
		case strings.HasSuffix(joined.Text(), "/") || strings.HasPrefix(text, "/"):
			joined = m.Concat(joined, part)
		default:
			joined = m.Concat(m.Concat(joined, value.String("/")), part)
		}
	}
	return joined
}
