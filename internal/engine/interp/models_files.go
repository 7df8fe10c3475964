package interp

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// asResult wraps a path in the API's type, if it has one.
func (m *machine) asResult(c *call, v value) value {
	if c.api.Result == nil {
		return v
	}
	return m.newHandle(c.api.Result, v, v.taint).value()
}

// onPath makes a model of a function from one path to another.
func onPath(change func(m *machine, c *call, file value) value) builtin {
	return func(m *machine, c *call) value {
		return m.asResult(c, m.eachChoice(m.pathOf(m.pick(c, c.api.Target)), func(file value) value {
			if file.isNullish() {
				return unknown
			}
			return change(m, c, file).with(file.taint)
		}))
	}
}

func samePath(_ *machine, _ *call, file value) value { return file }

func joinPaths(m *machine, c *call) value {
	parts := c.args
	if c.this.as(handleShape) != nil {
		parts = append([]value{c.this}, parts...)
	}
	if c.hasMore {
		parts = append(parts, c.more)
	}
	return m.asResult(c, m.joinPath(parts))
}

func parentFolder(m *machine, _ *call, file value) value {
	text := strings.ReplaceAll(file.text(), `\`, "/")
	if slash := strings.LastIndexByte(strings.TrimSuffix(text, "/"), '/'); slash >= 0 {
		if text[:slash+1] == packageRoot {
			return str(packageRoot)
		}
		return m.retext(text[:slash])
	}
	if file.isKnownText() && m.unit.dialect.language == ir.Python {
		return str("")
	} else if file.isKnownText() {
		return str(".")
	}
	return identified(partOf(file.identity(), "parent"))
}

func baseName(m *machine, _ *call, file value) value {
	if !file.isText() {
		return identified(partOf(file.identity(), "name"))
	}
	return m.retext(path.Base(strings.ReplaceAll(file.text(), `\`, "/")))
}

// expandPath replaces a leading ~ and variables such as %TEMP% or $HOME.
func expandPath(m *machine, c *call, file value) value {
	text := file.text()
	if !file.isText() {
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
	variable := m.readVariable(c.node, strings.ToUpper(rest[:end]))
	if rest = strings.TrimLeft(rest[end:], "%}"); start == 0 && rest == "" {
		return variable
	}
	return m.concat(m.concat(m.retext(text[:start]), variable), m.retext(rest))
}

// temporaryFile is a new path in the temporary folder.
func temporaryFile(m *machine, c *call) value {
	file := m.joinPath([]value{m.named("$TEMP"), m.fresh(nil)})
	if suffix, _ := c.keyword("suffix"); suffix.isText() {
		file = m.concat(file, suffix)
	}
	if c.api.Traits.Has("with-descriptor") {
		return m.listOf(file, file)
	}
	return m.asResult(c, file)
}

// openFile returns a file object. One that is open for reading stands for its
// content too, as it is often passed on whole.
func openFile(m *machine, c *call) value {
	source := m.pick(c, c.api.Target)
	return m.eachChoice(m.pathOf(source), func(file value) value {
		handle := m.newHandle(c.api.Result, file, nil)
		if c.api.Traits.Has("takes-streams") { // an archive may be given its content in place of a path
			handle.hold(value{taint: source.carried().only(catalog.Network | catalog.Decoded)})
		}
		if mode := m.pick(c, c.api.Data).text(); strings.ContainsAny(mode[:min(len(mode), 2)], "wax") || c.api.Traits.Has("writes") {
			if !strings.HasPrefix(mode, "a") {
				delete(m.files, m.fileKey(file))
			}
			return handle.value()
		}
		content := m.readFile(c, file)
		m.add(&handle.table, contentField, content)
		handle.hold(content)
		return handle.value()
	})
}

// contentField keeps what a file or an in-memory stream holds.
const contentField = "<content>"

func (m *machine) contentOf(v value) value {
	handle := v.as(handleShape)
	if handle == nil {
		return v
	}
	if content, ok := handle.get(contentField); ok {
		return content.with(handle.holds)
	}
	if written := m.written(m.fileKey(v)); written != nil {
		return written.content
	}
	return m.fresh(v.carried())
}

func readContent(m *machine, c *call) value {
	if _, partly := c.arg(0).int(); partly {
		return m.fresh(m.contentOf(c.this).carried())
	}
	return m.contentOf(c.this)
}

func readLines(m *machine, c *call) value {
	const maxLines = 2000
	content := m.contentOf(c.this)
	if !content.isKnownText() || strings.Count(content.text(), "\n") > maxLines {
		return m.openList(m.fresh(content.carried()))
	}
	return m.stringList(strings.SplitAfter(content.text(), "\n")).with(content.taint)
}

// memoryStream is BytesIO and the like.
func memoryStream(m *machine, c *call) value {
	handle := m.newHandle(c.api.Result, m.fresh(nil), c.argumentTaint())
	if content := c.arg(0); content.isText() {
		m.add(&handle.table, contentField, content)
	}
	return handle.value()
}

// writeTo sends data to a stream: a file, a request or a process.
func writeTo(m *machine, c *call) value {
	stream := m.pick(c, c.api.Target)
	if stream.isNullish() {
		m.doubts++
		return undefined
	}
	data := m.contentOf(m.pick(c, c.api.Data))
	if c.api.Traits.Has("from-receiver") {
		data = m.contentOf(c.this)
	}
	if !data.isText() {
		data = value{taint: m.deepTaint(data)}
	}
	if c.api.Traits.Has("prints") {
		data = m.concat(m.joinTexts(c.args, str(" ")), str("\n"))
	}
	if stream.object() != nil {
		m.callNamed(c.node, stream, "write", data)
	}
	return stream.with(data.taint)
}

// writeContent is the write method of a file or an in-memory stream.
func writeContent(m *machine, c *call) value {
	data := m.contentOf(m.data(c))
	if handle := c.this.as(handleShape); handle != nil {
		m.remember(handle, undefined, m.deepTaint(data))
	}
	if !data.isNullish() && !c.api.Traits.Has("in-memory") {
		m.writeFile(c, c.this, data, true)
	}
	return unknown
}

// extractArchive puts what an archive holds into a folder.
func extractArchive(m *machine, c *call) value {
	content := m.data(c).derived().with(c.this.carried())
	folder := m.pick(c, c.api.Target)
	if folder.isNullish() {
		folder = str(".")
	}
	m.emit(c, catalog.FileWrite, m.pathOf(folder), content)
	if key := m.fileKey(folder); key != "" {
		m.files[key+"/*"] = &writtenFile{content, m.run}
	}
	return unknown
}

// packFolder is shutil.make_archive(name, format, folder).
func packFolder(m *machine, c *call) value {
	archive := m.concat(m.concat(m.pathOf(m.pick(c, c.api.Target)), str(".")), c.option(1, "format"))
	m.writeFile(c, archive, m.data(c), false)
	return archive
}

// packageData reads a file that lies beside a module, as pkgutil.get_data does.
func packageData(m *machine, c *call) value {
	folder := str(packageRoot + path.Dir(m.unit.File))
	if file, found := m.loader.Resolve(ir.Python, m.unit.File, c.arg(0).text()); found && c.arg(0).text() != "" {
		folder = str(packageRoot + path.Dir(file))
	}
	if len(c.args) < 2 {
		return m.asResult(c, folder)
	}
	file := m.joinPath([]value{folder, c.args[1]})
	if c.api.Traits.Has("gives-paths") {
		return m.asResult(c, file)
	}
	return m.readFile(c, file)
}
