package js

import (
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// bytesToString is Buffer's toString.
func bytesToString(m *interp.Machine, c *interp.Call) value.Value {
	if c.This.Kind == value.StringKind || c.Arg(0).IsNullish() && c.This.Kind != value.BytesKind {
		return c.This
	}
	text := builtin.ConvertText(m, c, c.This, c.Arg(0), !builtin.SpellsBytes(c.Arg(0)))
	if text.Kind == value.BytesKind {
		return value.String(text.Text()).With(text.Taint)
	}
	return text
}

// bufferFrom is Buffer.from, Buffer.alloc and the typed arrays.
func bufferFrom(m *interp.Machine, c *interp.Call) value.Value {
	v := c.Arg(0)
	if size, known := v.Int(); known && size <= interp.MaxItems && m.Allocate(size*interp.ValueBytes) {
		buffer := m.BufferOf(builtin.Repeat(m, value.Bytes("\x00"), size))
		if c.API.Options.Has(catalog.Wide) {
			buffer.Object().Shape = value.ListShape
		}
		return buffer
	}
	switch {
	case strings.HasPrefix(c.API.LastName(), "alloc"):
		return m.Opaque(nil)
	case v.Object().IsSequence() && c.API.Options.Has(catalog.Wide):
		return builtin.ListFrom(m, c, v)
	case v.Object().IsSequence():
		return m.ToBytes(v)
	case v.IsText() || v.IsUnknown():
		return builtin.ConvertText(m, c, v, c.Arg(1), builtin.SpellsBytes(c.Arg(1)))
	}
	return m.Fresh(v.Carried())
}

func concatBuffers(m *interp.Machine, c *interp.Call) value.Value {
	return builtin.JoinAll(m, c, c.Arg(0), value.Bytes("")).With(c.ArgumentTaint())
}

func mapBytes(m *interp.Machine, c *interp.Call) value.Value {
	if c.This.Kind != value.BytesKind || !m.Allocate(len(c.This.Text())*interp.ValueBytes) {
		return m.CallUnknown(c)
	}
	c.This = m.BufferOf(c.This)
	return m.CallMethod(c, "map")
}

// fromBase64 is atob, whose result holds a character for each byte.
func fromBase64(m *interp.Machine, c *interp.Call) value.Value {
	return builtin.Transcode(m, c, "latin-1", builtin.Transcode(m, c, "base64", c.Arg(0).OrUnknown()))
}
