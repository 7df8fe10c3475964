package world

import (
	"path"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// A writtenFile is a file that the package's code has made, so that what went
// into it comes out again when it is read or started.
type writtenFile struct {
	Content value.Value
	// run is the run that wrote it.
	run int
	// isSources marks a clone, of which a build may well start the scripts.
	isSources bool
}

// workingFolder is how the catalog shows the current folder.
const workingFolder = "$PWD"

// FileKey returns one spelling for a path, or "" if nothing is known of it.
func FileKey(m *interp.Machine, v value.Value) string {
	if v = value.PathOf(v); !v.IsText() && v.Identity() == 0 {
		return ""
	}
	text := strings.Trim(m.ToText(v).Text(), `"' `)
	if text == "" || len(text) > interp.MaxOperandText {
		return ""
	}
	if before, identity, after, found := value.CutHole(text); found && before == "" && m.NameOf(identity) == workingFolder {
		text = "." + after
	}
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(text, `\`, "/")), interp.PackageRoot)
}

// FindWritten finds what the package put at a path, or in a folder above it.
func FindWritten(m *interp.Machine, key string) *writtenFile {
	if m.NoteWorldRead(); len(hostState(m).files) == 0 || key == "" {
		return nil
	}
	file := hostState(m).files[key]
	// Code often changes folder, or spells one in two ways.
	if name := path.Base(key); file == nil && strings.Contains(name, ".") {
		file = hostState(m).files["*/"+name]
	}
	// An unpacked folder may hold any file, so it only counts within one run.
	for folder := key; file == nil && len(folder) > 1; {
		folder = path.Dir(folder)
		if holder := hostState(m).files[folder+"/*"]; holder != nil && holder.run == m.Run && (folder != "." && !holder.isSources || isLaunched(m, key, folder, holder)) {
			file = holder
		}
	}
	return file
}

// isLaunched reports whether a file in a fetched folder is started as a program in its own right, and not as a step of a build.
func isLaunched(m *interp.Machine, key, folder string, holder *writtenFile) bool {
	isProgram := path.Ext(key) == ".exe"
	if !holder.isSources {
		return isProgram
	}
	return isProgram && folder != "." || slices.Contains(m.Context, effect.Detached) && m.Loader.LanguageOf(key) != ""
}

// OwnFile finds a file of the package, by its path from the running file or from the root.
func OwnFile(m *interp.Machine, key string) (name string, native, found bool) {
	if key == "" || key[0] == '/' {
		return "", false, false
	}
	for _, name := range []string{path.Join(path.Dir(m.Unit.File), key), key} {
		if found, native := m.Loader.Stat(name); found {
			return name, native, true
		}
	}
	return "", false, false
}

// ReadFile returns the content of a file: the package's own, one that it wrote, or else an unknown.
func ReadFile(m *interp.Machine, c *interp.Call, file value.Value) value.Value {
	if file.As(value.ChoiceShape) != nil {
		return m.EachChoice(file, func(one value.Value) value.Value { return ReadFile(m, c, one) })
	}
	key := FileKey(m, file)
	written := FindWritten(m, key)
	if name, _, found := OwnFile(m, key); found && written == nil {
		if content, ok := m.Loader.Read(name); ok {
			m.LastRead = interp.PackageFile{Name: name, Content: value.String(content)}
			return m.WithBulk(value.String(content)).With(value.Bundled)
		}
		return m.Fresh(value.Bundled)
	}
	if file = value.PathOf(file); written == nil && strings.HasPrefix(path.Clean(file.Text()), interp.PackageRoot) {
		return m.Fresh(value.Bundled)
	}
	labels, what := catalog.FileContent, "a file"
	if file.IsText() {
		if class := catalog.Classify("content.", catalog.NewText(m.Shown(file))); class != nil {
			labels, what = labels|class.Labels, class.Noun
		}
	}
	if written != nil && labels == catalog.FileContent {
		return written.Content
	}
	taint := m.Origin(c.Node, labels, what, file).Union(file.Taint.Only(catalog.Argument | catalog.FileListing))
	m.Emit(c, catalog.FileRead, file, value.Value{Taint: taint})
	if written != nil {
		taint = taint.Union(written.Content.Taint)
	}
	return m.Fresh(taint)
}

// writeFile stores content at a path, after what is there if appending.
func writeFile(m *interp.Machine, c *interp.Call, file, content value.Value, appending bool) {
	if file.As(value.ChoiceShape) != nil {
		m.EachChoice(file, func(one value.Value) value.Value { writeFile(m, c, one, content, appending); return value.Unknown })
		return
	}
	if o := content.Object(); o != nil && o.Shape == value.BufferShape {
		content = m.ToText(content)
	} else if o != nil && o.Shape == value.ListShape && !o.Open {
		content = m.JoinTexts(o.Items, value.String(""))
	} else if !content.IsText() {
		content = value.Value{Taint: m.DeepTaint(content)}
	}
	m.Emit(c, catalog.FileWrite, value.PathOf(file), content)
	if descriptor := value.PathOf(file); descriptor.IsUnknown() { // perhaps one end of a pipe
		m.Absorb(c.Node, descriptor, content.Taint)
	}
	key := FileKey(m, file)
	if key == "" {
		return
	}
	if old := hostState(m).files[key]; old != nil && appending && old.run == m.Run && !old.Content.Same(content) {
		if old.Content.IsText() || content.IsText() {
			content = m.Concat(old.Content, content)
		} else {
			content = content.With(old.Content.Taint)
		}
	}
	putFile(m, key, content)
}

func deleteFile(m *interp.Machine, c *interp.Call, file value.Value) {
	var traits []effect.Trait
	if FileKey(m, file) == m.Unit.File {
		traits = append(traits, effect.OwnScript)
	}
	m.Emit(c, catalog.FileDelete, value.PathOf(file), file.Derived(), traits...)
}

func putFile(m *interp.Machine, key string, content value.Value) {
	if old := hostState(m).files[key]; content.Taint.Traced() != 0 && (old == nil || !old.Content.Has(content.Taint.Traced())) {
		m.Spreads++
	}
	if hostState(m).holdsLabels = hostState(m).holdsLabels || content.Has(catalog.Network|catalog.Decoded); content.IsSpecific() || content.Taint.Traced() != 0 {
		m.NoteWorldChange()
	}
	hostState(m).files[key] = &writtenFile{Content: content, run: m.Run}
	if name := path.Base(key); !strings.Contains(name, value.HoleStart) {
		hostState(m).files["*/"+name] = hostState(m).files[key]
	}
}

// save writes what an API fetched or copied from source.
func save(m *interp.Machine, c *interp.Call, file, source, content value.Value) {
	if file.Kind == value.BoolKind { // an option that takes the name from the source
		name, _, _ := strings.Cut(source.Text(), "?")
		file = m.Retext(path.Base(name))
	}
	writeFile(m, c, file, content, false)
	// The destination may be a folder.
	if key := FileKey(m, file); key != "" && !strings.Contains(path.Base(key), ".") {
		hostState(m).files[key+"/*"] = hostState(m).files[key]
	}
}

// listFolder returns the unknown entries of a folder, or those matching a pattern.
func listFolder(m *interp.Machine, c *interp.Call, folder value.Value) value.Value {
	if folder = value.PathOf(folder); folder.IsNullish() {
		folder = m.Named(workingFolder)
	}
	if strings.HasPrefix(folder.Text(), interp.PackageRoot) {
		return m.OpenList(m.Fresh(value.Bundled))
	}
	m.Emit(c, catalog.FileList, folder, value.Unknown)
	name := m.Fresh(m.Origin(c.Node, catalog.FileListing, "a folder", folder).Union(folder.Taint.Only(catalog.Argument)))
	whole := builtin.JoinPath(m, []value.Value{folder, name})
	switch {
	case c.API.Options.Has(catalog.Walks):
		names := m.OpenList(name)
		return m.OpenList(m.ListOf(whole, names, names))
	case c.API.Options.Has(catalog.GivesPaths) && len(c.Args) > 0 && c.This.As(value.HandleShape) != nil:
		return m.OpenList(m.NewHandle(c.This.Object().API, builtin.JoinPath(m, []value.Value{whole, c.Args[0]}), name.Taint).Value())
	case c.API.Options.Has(catalog.GivesPaths) && c.This.As(value.HandleShape) != nil:
		return m.OpenList(m.NewHandle(c.This.Object().API, whole, name.Taint).Value())
	case c.API.Options.Has(catalog.GivesPaths):
		return m.OpenList(m.Concat(folder, name))
	}
	return m.OpenList(name)
}

// WrittenAs returns what the package last wrote to a file of that name, in any folder.
func WrittenAs(m *interp.Machine, name string) (content value.Value, found bool) {
	if file := hostState(m).files["*/"+name]; file != nil {
		return file.Content, true
	}
	return value.Unknown, false
}
