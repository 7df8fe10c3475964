package interp

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/ir"
)

// A writtenFile is a file that the package's code has made, so that what went
// into it comes out again when it is read or started.
type writtenFile struct {
	content value
	// run is the run that wrote it.
	run int
}

// A packageFile is one of the package's own files.
type packageFile struct {
	name    string
	content value
}

// workingFolder is how the catalog shows the current folder.
const workingFolder = "$PWD"

// pathOf returns the path that a path or file object stands for.
func (m *machine) pathOf(v value) value {
	for depth := 0; v.as(handleShape) != nil && depth < maxOwnerDepth; depth++ {
		v = v.object().rest.with(v.taint.only(^catalog.Traced))
	}
	return v
}

// fileKey returns one spelling for a path, or "" if nothing is known of it.
func (m *machine) fileKey(v value) string {
	if v = m.pathOf(v); !v.isText() && v.identity() == 0 {
		return ""
	}
	text := strings.Trim(m.toText(v).text(), `"' `)
	if text == "" || len(text) > maxOperandText {
		return ""
	}
	if before, identity, after, found := cutHole(text); found && before == "" && m.holes[identity].shown == workingFolder {
		text = "." + after
	}
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(text, `\`, "/")), packageRoot)
}

// written finds what the package put at a path, or in a folder above it.
func (m *machine) written(key string) *writtenFile {
	if len(m.files) == 0 || key == "" {
		return nil
	}
	file := m.files[key]
	// Code often changes folder, or spells one in two ways.
	if name := path.Base(key); file == nil && strings.Contains(name, ".") {
		file = m.files["*/"+name]
	}
	// An unpacked folder may hold any file, so it only counts within one run.
	for folder := key; file == nil && len(folder) > 1; {
		folder = path.Dir(folder)
		if holder := m.files[folder+"/*"]; holder != nil && holder.run == m.run && (folder != "." || path.Ext(key) == ".exe") {
			file = holder
		}
	}
	return file
}

// ownFile finds a file of the package, by its path from the running file or from the root.
func (m *machine) ownFile(key string) (name string, native, found bool) {
	if key == "" || key[0] == '/' {
		return "", false, false
	}
	for _, name := range []string{path.Join(path.Dir(m.unit.File), key), key} {
		if found, native := m.loader.Stat(name); found {
			return name, native, true
		}
	}
	return "", false, false
}

func (m *machine) readFile(c *call, file value) value {
	if file.as(choiceShape) != nil {
		return m.eachChoice(file, func(one value) value { return m.readFile(c, one) })
	}
	key := m.fileKey(file)
	written := m.written(key)
	if name, _, found := m.ownFile(key); found && written == nil {
		if content, ok := m.loader.Read(name); ok {
			m.lastRead = packageFile{name, str(content)}
			return str(content).with(bundled)
		}
		return m.fresh(bundled)
	}
	if file = m.pathOf(file); written == nil && strings.HasPrefix(path.Clean(file.text()), packageRoot) {
		return m.fresh(bundled)
	}
	labels, what := catalog.FileContent, "a file"
	if file.isText() {
		if class := catalog.Classify("content.", catalog.NewText(m.shown(file))); class != nil {
			labels, what = labels|class.Labels, class.Noun
		}
	}
	if written != nil && labels == catalog.FileContent {
		return written.content
	}
	taint := m.origin(c.node, labels, what, file).union(file.taint.only(catalog.Argument | catalog.FileListing))
	m.emit(c, catalog.FileRead, file, value{taint: taint})
	if written != nil {
		taint = taint.union(written.content.taint)
	}
	return m.fresh(taint)
}

// writeFile stores content at a path, after what is there if appending.
func (m *machine) writeFile(c *call, file, content value, appending bool) {
	if file.as(choiceShape) != nil {
		m.eachChoice(file, func(one value) value { m.writeFile(c, one, content, appending); return unknown })
		return
	}
	if o := content.object(); o != nil && o.shape == bufferShape {
		content = m.toText(content)
	} else if o != nil && o.shape == listShape && !o.open {
		content = m.joinTexts(o.items, str(""))
	} else if !content.isText() {
		content = value{taint: m.deepTaint(content)}
	}
	m.emit(c, catalog.FileWrite, m.pathOf(file), content)
	key := m.fileKey(file)
	if key == "" {
		return
	}
	if old := m.files[key]; old != nil && appending && old.run == m.run && !old.content.same(content) {
		if old.content.isText() || content.isText() {
			content = m.concat(old.content, content)
		} else {
			content = content.with(old.content.taint)
		}
	}
	m.place(key, content)
}

func (m *machine) place(key string, content value) {
	if old := m.files[key]; content.taint.traced() != 0 && (old == nil || !old.content.has(content.taint.traced())) {
		m.spreads++
	}
	m.files[key] = &writtenFile{content, m.run}
	if name := path.Base(key); !strings.Contains(name, holeStart) {
		m.files["*/"+name] = m.files[key]
	}
}

// save writes what an API fetched or copied from source.
func (m *machine) save(c *call, file, source, content value) {
	if file.kind == boolKind { // an option that takes the name from the source
		name, _, _ := strings.Cut(source.text(), "?")
		file = m.retext(path.Base(name))
	}
	m.writeFile(c, file, content, false)
	// The destination may be a folder.
	if key := m.fileKey(file); key != "" && !strings.Contains(path.Base(key), ".") {
		m.files[key+"/*"] = m.files[key]
	}
}

// listFolder returns the unknown entries of a folder, or those matching a pattern.
func (m *machine) listFolder(c *call, folder value) value {
	if folder = m.pathOf(folder); folder.isNullish() {
		folder = m.named(workingFolder)
	}
	if strings.HasPrefix(folder.text(), packageRoot) {
		return m.openList(m.fresh(bundled))
	}
	m.emit(c, catalog.FileList, folder, unknown)
	name := m.fresh(m.origin(c.node, catalog.FileListing, "a folder", folder).union(folder.taint.only(catalog.Argument)))
	whole := m.joinPath([]value{folder, name})
	switch {
	case c.api.Traits.Has("walks"):
		names := m.openList(name)
		return m.openList(m.listOf(whole, names, names))
	case c.api.Traits.Has("gives-paths") && len(c.args) > 0 && c.this.as(handleShape) != nil:
		return m.openList(m.newHandle(c.this.object().api, m.joinPath([]value{whole, c.args[0]}), name.taint).value())
	case c.api.Traits.Has("gives-paths") && c.this.as(handleShape) != nil:
		return m.openList(m.newHandle(c.this.object().api, whole, name.taint).value())
	case c.api.Traits.Has("gives-paths"):
		return m.openList(m.concat(folder, name))
	}
	return m.openList(name)
}

// useFile reports that a file is started or loaded, with what is known of its
// content, and runs it if it is source. It reports whether the file is known.
func (m *machine) useFile(c *call, operation catalog.Operation, file, line value, language ir.Language) bool {
	key := m.fileKey(file)
	if language == "" {
		language = languageOf(key)
	}
	if written := m.written(key); written != nil {
		content, traits := written.content, []Trait{Dropped}
		native := isExecutable(content.text())
		if native {
			traits = append(traits, Native)
		}
		known := len(m.result.Effects)
		if m.emit(c, operation, m.pathOf(line), content, traits...); native && len(m.result.Effects) > known {
			m.noteStrings(c, content.text())
		}
		if language == "" && strings.HasPrefix(content.text(), "#!") {
			language = ir.Shell
		}
		if content.isText() && language != "" && !native {
			m.runText(c, language, content, nil)
		} else if !native {
			m.runQuotedCommands(c, content)
		}
		return true
	}
	name, native, found := m.ownFile(key)
	switch {
	case !found && operation == catalog.NativeLoad:
		m.emit(c, operation, m.pathOf(line), unknown)
	case native:
		m.emit(c, operation, m.pathOf(line), value{taint: bundled}, Shipped, Native)
		// A program can be large, so its strings are read once, and only if it starts unasked.
		if _, read := m.modules[name]; !read && m.phase.Unasked() && operation == catalog.ProcessStart {
			m.modules[name] = nil
			content, _ := m.loader.Read(name)
			m.noteStrings(c, content)
		}
	case found:
		m.emit(c, operation, m.pathOf(line), value{taint: bundled}, Shipped)
		if language = m.languageOfOwn(name, language); dialects[language] != nil && len(m.calls) < maxCallDepth {
			m.calls = append(m.calls, Step{m.site(c.node), "starts", name})
			m.load(language, name, true)
			m.calls = m.calls[:len(m.calls)-1]
		}
	}
	return found
}

func (m *machine) languageOfOwn(name string, language ir.Language) ir.Language {
	content, _ := m.loader.Read(name)
	if line, _, _ := strings.Cut(content, "\n"); language == "" && strings.HasPrefix(line, "#!") {
		for _, word := range strings.Fields(line) {
			if program := programNamed(word); program != nil && program.Runs != "" {
				return program.Runs
			}
		}
	}
	return language
}

func languageOf(file string) ir.Language {
	switch strings.ToLower(path.Ext(file)) {
	case ".py", ".pyw", ".pyc":
		return ir.Python
	case ".js", ".cjs", ".mjs":
		return ir.JavaScript
	case ".sh", ".bash":
		return ir.Shell
	case ".ps1":
		return ir.PowerShell
	case ".bat", ".cmd":
		return ir.Batch
	}
	return ""
}

func isExecutable(content string) bool {
	for _, magic := range []string{"MZ", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"} {
		if strings.HasPrefix(content, magic) {
			return true
		}
	}
	return false
}

// joinPath joins the parts of a path.
func (m *machine) joinPath(parts []value) value {
	joined := str("")
	for i, part := range parts {
		part = m.pathOf(part)
		switch text := part.text(); {
		case i == 0 || joined.isKnownText() && joined.text() == "":
			joined = part.with(joined.taint)
		case strings.HasPrefix(text, packageRoot) || strings.HasPrefix(text, "/") && !m.unit.dialect.prototypes:
			joined = part
		case strings.HasSuffix(joined.text(), "/") || strings.HasPrefix(text, "/"):
			joined = m.concat(joined, part)
		default:
			joined = m.concat(m.concat(joined, str("/")), part)
		}
	}
	return joined
}
