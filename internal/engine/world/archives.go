package world

import (
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// readAll returns the content of a path or of a list of them. Where the API
// takes folders, that includes the names of their files.
func readAll(m *interp.Machine, c *interp.Call, paths value.Value) value.Value {
	return m.EachChoice(paths, func(path value.Value) value.Value {
		if path.As(value.ListShape) != nil {
			all := m.Fresh(nil)
			for _, one := range wordsOf(m, c, path) {
				all = all.With(readPath(m, c, one).Taint)
			}
			return all
		}
		return readPath(m, c, path)
	})
}

func readPath(m *interp.Machine, c *interp.Call, path value.Value) value.Value {
	content := ReadFile(m, c, path)
	if c.API.Options.Has(catalog.Walks) && !content.Has(catalog.Bundled) {
		return m.Fresh(content.Taint.Union(m.DeepTaint(listFolder(m, c, path))))
	}
	return content
}

// packInto adds to an archive that is a stream, and so to wherever it is piped.
func packInto(m *interp.Machine, c *interp.Call) value.Value {
	if archive := c.This.As(value.HandleShape); archive != nil {
		m.Remember(archive, value.Undefined, m.DeepTaint(payloadOf(m, c)))
		flushArchive(m, c, archive)
	}
	return c.This
}

// pipeArchive sends such an archive to a stream: what it holds, and what is added later.
func pipeArchive(m *interp.Machine, c *interp.Call) value.Value {
	if archive := c.This.As(value.HandleShape); archive != nil {
		m.Remember(archive, c.Arg(0), nil)
		flushArchive(m, c, archive)
	}
	return c.Arg(0).OrUnknown()
}

func flushArchive(m *interp.Machine, c *interp.Call, archive *value.Object) {
	// An archive that was piped to an archive is not followed: the two may form a ring.
	if stream := archive.Rest.Object(); stream != nil && stream.API != archive.API && archive.Holds != nil {
		m.CallNamed(c.Node, archive.Rest, "write", m.Fresh(archive.Holds))
	}
}

// tar is the program, which packs or unpacks. Its first word may be its options without a dash.
func tar(m *interp.Machine, c *interp.Call) value.Value {
	paths, letters := c.Args, c.Arg(0).Text()
	creates := hasKeyword(c, "-c") || hasKeyword(c, "--create")
	if letters != "" && strings.Trim(letters, "acfhjJpvxz") == "" && strings.ContainsAny(letters, "cx") {
		paths, creates = paths[1:], strings.Contains(letters, "c")
		if strings.Contains(letters, "f") && len(paths) > 0 {
			c.Keywords, paths = append(c.Keywords, value.Slot{Name: "-f", Value: paths[0]}), paths[1:]
		}
	}
	if !creates {
		return extractArchive(m, c)
	}
	api, packing := c.API, *c.API
	packing.Options |= catalog.Walks
	c.API = &packing
	content := readAll(m, c, m.ListOf(paths...))
	c.API = api
	if file := m.Pick(c, api.Reads); !file.IsNullish() && file.Text() != "-" {
		writeFile(m, c, file, content, false)
	}
	return content
}
