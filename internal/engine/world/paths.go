package world

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// AsResult wraps a path in the API's type, if it has one.
func AsResult(m *interp.Machine, c *interp.Call, v value.Value) value.Value {
	if c.API.Result == nil {
		return v
	}
	return m.NewHandle(c.API.Result, v, v.Taint).Value()
}

// onPath makes a model of a function from one path to another.
func onPath(change func(m *interp.Machine, c *interp.Call, file value.Value) value.Value) interp.Builtin {
	return func(m *interp.Machine, c *interp.Call) value.Value {
		return AsResult(m, c, m.EachChoice(value.PathOf(m.Pick(c, c.API.Target)), func(file value.Value) value.Value {
			if file.IsNullish() {
				return value.Unknown
			}
			return change(m, c, file).With(file.Taint)
		}))
	}
}

func samePath(_ *interp.Machine, _ *interp.Call, file value.Value) value.Value { return file }

func joinPaths(m *interp.Machine, c *interp.Call) value.Value {
	parts := c.Args
	if c.This.As(value.HandleShape) != nil {
		parts = append([]value.Value{c.This}, parts...)
	}
	if c.HasMore {
		parts = append(parts, c.More)
	}
	return AsResult(m, c, builtin.JoinParts(m, parts, !c.API.Options.Has(catalog.Appends)))
}

// ParentFolder returns the folder that holds a file.
func ParentFolder(m *interp.Machine, c *interp.Call, file value.Value) value.Value {
	text := strings.ReplaceAll(file.Text(), `\`, "/")
	if slash := strings.LastIndexByte(strings.TrimSuffix(text, "/"), '/'); slash >= 0 {
		if text[:slash+1] == interp.PackageRoot {
			return value.String(interp.PackageRoot)
		}
		return m.Retext(text[:slash])
	}
	if file.IsKnownText() && !c.API.Options.Has(catalog.DotForBareName) {
		return value.String("")
	} else if file.IsKnownText() {
		return value.String(".")
	}
	return value.Identified(value.PartOf(file.Identity(), "parent"))
}

func baseName(m *interp.Machine, _ *interp.Call, file value.Value) value.Value {
	if !file.IsText() {
		return value.Identified(value.PartOf(file.Identity(), "name"))
	}
	return m.Retext(path.Base(strings.ReplaceAll(file.Text(), `\`, "/")))
}

// expandPath replaces a leading ~ and variables such as %TEMP% or $HOME.
func expandPath(m *interp.Machine, c *interp.Call, file value.Value) value.Value {
	text := file.Text()
	if !file.IsText() {
		return file
	}
	if strings.HasPrefix(text, "~") {
		text = "$HOME" + text[1:]
	}
	start := strings.IndexAny(text, "%$")
	if start < 0 {
		return file
	}
	rest := strings.TrimPrefix(text[start+1:], "{")
	end := strings.IndexAny(rest+"/", `%}/\`)
	variable := readVariable(m, c.Node, strings.ToUpper(rest[:end]))
	if rest = strings.TrimLeft(rest[end:], "%}"); start == 0 && rest == "" {
		return variable
	}
	return m.Concat(m.Concat(m.Retext(text[:start]), variable), m.Retext(rest))
}

// temporaryFile is a new path in the temporary folder.
func temporaryFile(m *interp.Machine, c *interp.Call) value.Value {
	file := builtin.JoinPath(m, []value.Value{m.Named("$TEMP"), m.Fresh(nil)})
	if suffix, _ := c.Keyword("suffix"); suffix.IsText() {
		file = m.Concat(file, suffix)
	}
	if c.API.Options.Has(catalog.WithDescriptor) {
		return m.ListOf(file, file)
	}
	return AsResult(m, c, file)
}
