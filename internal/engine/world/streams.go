package world

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// openFile returns a file object. One that is open for reading stands for its
// content too, as it is often passed on whole.
func openFile(m *interp.Machine, c *interp.Call) value.Value {
	source := m.Pick(c, c.API.Target)
	return m.EachChoice(value.PathOf(source), func(file value.Value) value.Value {
		handle := m.NewHandle(c.API.Result, file, nil)
		if c.API.Options.Has(catalog.TakesStreams) { // an archive may be given its content in place of a path
			handle.Hold(value.Value{Taint: source.Carried().Only(catalog.Network | catalog.Decoded)})
		}
		if mode := m.Pick(c, c.API.Args["mode"]).Text(); strings.ContainsAny(mode[:min(len(mode), 2)], "wax") || c.API.Options.Has(catalog.Writes) {
			if !strings.HasPrefix(mode, "a") {
				delete(hostState(m).files, FileKey(m, file))
			}
			return handle.Value()
		}
		content := ReadFile(m, c, file)
		m.AddSlot(&handle.Table, ContentField, content)
		handle.Hold(content)
		return handle.Value()
	})
}

// ContentField keeps what a file or an in-memory stream holds.
const ContentField = "<content>"

// Content implements interp.World.
func (World) Content(m *interp.Machine, v value.Value) value.Value {
	handle := v.As(value.HandleShape)
	if handle == nil {
		return v
	}
	if content, ok := handle.Get(ContentField); ok {
		return content.With(handle.Holds)
	}
	if written := FindWritten(m, FileKey(m, v)); written != nil {
		return written.Content
	}
	return m.Fresh(v.Carried())
}

func readContent(m *interp.Machine, c *interp.Call) value.Value {
	if _, partly := c.Arg(0).Int(); partly {
		return m.Fresh(m.ContentOf(c.This).Carried())
	}
	return m.ContentOf(c.This)
}

func readLines(m *interp.Machine, c *interp.Call) value.Value {
	const maxLines = 2000
	content := m.ContentOf(c.This)
	if !content.IsKnownText() || strings.Count(content.Text(), "\n") > maxLines {
		return m.OpenList(m.Fresh(content.Carried()))
	}
	return m.StringList(strings.SplitAfter(content.Text(), "\n")).With(content.Taint)
}

// memoryStream is BytesIO and the like.
func memoryStream(m *interp.Machine, c *interp.Call) value.Value {
	handle := m.NewHandle(c.API.Result, m.Fresh(nil), c.ArgumentTaint())
	if content := c.Arg(0); content.IsText() {
		m.AddSlot(&handle.Table, ContentField, content)
	}
	return handle.Value()
}

// writeTo sends data to a stream: a file, a request or a process.
func writeTo(m *interp.Machine, c *interp.Call) value.Value {
	stream := m.Pick(c, c.API.Target)
	if stream.IsNullish() {
		m.Doubts++
		return value.Undefined
	}
	data := m.ContentOf(m.Pick(c, c.API.Data))
	if c.API.Options.Has(catalog.FromReceiver) {
		data = m.ContentOf(c.This)
		if c.This.IsUnknown() && stream.Cell() != nil { // what it is given later goes on too
			m.Listen(c.This, stream)
		}
	}
	if !data.IsText() {
		data = value.Value{Taint: m.DeepTaint(data)}
	}
	if c.API.Options.Has(catalog.Prints) {
		data = m.Concat(m.JoinTexts(c.Args, value.String(" ")), value.String("\n"))
	}
	if stream.Object() != nil || stream.Cell() != nil {
		m.CallNamed(c.Node, stream, "write", data)
	}
	return stream.With(data.Taint)
}

// writeContent is the write method of a file or an in-memory stream.
func writeContent(m *interp.Machine, c *interp.Call) value.Value {
	data := m.ContentOf(payloadOf(m, c))
	if handle := c.This.As(value.HandleShape); handle != nil {
		m.Remember(handle, value.Undefined, m.DeepTaint(data))
	}
	if !data.IsNullish() && !c.API.Options.Has(catalog.InMemory) {
		writeFile(m, c, c.This, data, true)
	}
	return value.Unknown
}

// extractArchive puts what an archive holds into a folder.
func extractArchive(m *interp.Machine, c *interp.Call) value.Value {
	content := payloadOf(m, c).Derived().With(c.This.Carried())
	folder := m.Pick(c, c.API.Target)
	if folder.IsNullish() {
		folder = value.String(".")
	}
	m.Emit(c, catalog.FileWrite, value.PathOf(folder), content)
	if key := FileKey(m, folder); key != "" {
		hostState(m).files[key+"/*"] = &writtenFile{Content: content, run: m.Run}
	}
	return value.Unknown
}

// packFolder is shutil.make_archive(name, format, folder).
func packFolder(m *interp.Machine, c *interp.Call) value.Value {
	archive := m.Concat(m.Concat(value.PathOf(m.Pick(c, c.API.Target)), value.String(".")), c.Option(1, "format"))
	writeFile(m, c, archive, payloadOf(m, c), false)
	return archive
}
