package python

import (
	"strings"
	"unicode/utf8"

	"github.com/customs/customs/internal/engine/builtin"
	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/codec"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/ir"
	"github.com/customs/customs/internal/engine/value"
)

func integerToBytes(m *interp.Machine, c *interp.Call) value.Value {
	content := value.PathOf(c.This)
	if c.Option(1, "byteorder").Text() == "little" {
		content = m.Slice(content, value.Null, value.Null, value.Int(-1))
	}
	return builtin.MarkDecoded(m, c, content, "integer")
}

func unmarshal(m *interp.Machine, c *interp.Call) value.Value {
	stored := m.ContentOf(c.Arg(0)).OrUnknown()
	if stored.Kind == value.StringKind && !stored.Has(catalog.Bundled) { // Python 2 spells bytes as a string
		if narrow := builtin.Transcode(m, c, "to-latin-1", stored); narrow.IsKnownText() && utf8.ValidString(stored.Text()) {
			stored = narrow
		}
	}
	return builtin.MarkDecoded(m, c, stored, "marshal")
}

// unpickle looks for a call in a pickle, which can run anything. One from the
// network may be no more than data, so that flow counts as a guess.
func unpickle(m *interp.Machine, c *interp.Call) value.Value {
	m.Revive(c)
	data := m.ContentOf(c.Arg(0))
	if data.Has(catalog.Network) && !data.Has(catalog.Socket) {
		m.Emit(c, catalog.CodeEval, value.Unknown, value.Value{Taint: data.Taint.Weakened(catalog.Network)}, effect.Unresolved)
	}
	var longest string
	for run := range strings.FieldsFuncSeq(data.Text(), func(r rune) bool { return r < ' ' || r > '~' }) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	argument := value.String(strings.Trim(strings.TrimLeft(longest, "(SV"), "'")).With(data.Taint)
	for _, name := range []string{"os.system", "subprocess.Popen", "builtins.exec", "builtins.eval"} {
		if api := m.Unit.Dialect.Library.Root().Find(name); strings.Contains(data.Text()[:min(len(data.Text()), 64)], api.LastName()) {
			m.CallAPIWith(c.Node, api, value.Unknown, argument)
		}
	}
	return m.Fresh(data.Carried())
}

// judgeBytecode stands for compiled code of which only the names and constants
// could be read. Constants that are commands, code or addresses are taken to be
// used by the APIs that are named beside them.
func judgeBytecode(m *interp.Machine, c *interp.Call) value.Value {
	names, _ := c.Keyword("names")
	constants, _ := c.Keyword("constants")
	var modules []*catalog.API
	var apis []*catalog.API
	for _, name := range m.ItemsOf(c.Node, names).Known {
		if module := libraryModule(m, name.Text()); module != nil {
			modules = append(modules, module)
		}
	}
	const shortestBlob = 200
	for _, name := range m.ItemsOf(c.Node, names).Known {
		for _, module := range append(modules, m.Globals().API) {
			if api := module.Member(name.Text()); api != nil && (api.Effect == catalog.NetSend || api.Effect == catalog.ProcessStart) {
				apis = append(apis, api)
			}
		}
	}
	for _, constant := range m.ItemsOf(c.Node, constants).Known {
		if m.Unit.Hidden && len(constant.Text()) >= shortestBlob {
			runBlob(m, c, constant)
		}
		for _, api := range apis[:min(len(apis), value.MaxChoices)] {
			if isAddress := strings.Contains(constant.Text(), "://") && !strings.Contains(constant.Text(), " "); interp.IsNotable(constant) && isAddress == (api.Effect == catalog.NetSend) {
				m.CallAPIWith(c.Node, api, value.Unknown, constant)
			}
		}
	}
	return value.Unknown
}

// runBlob runs a long constant of hidden bytecode as a further layer, if it is code once evident decoders are applied.
func runBlob(m *interp.Machine, c *interp.Call, blob value.Value) {
	text, decoders := codec.Guess(blob.Text(), min(interp.MaxTextBytes, m.Bytes))
	if !strings.Contains(text, "import") || !m.Allocate(len(text)) {
		return
	}
	code := value.String(text).With(value.Scrambled)
	for _, decoder := range decoders {
		code = builtin.MarkDecoded(m, c, code, decoder)
	}
	m.RunCode(c, ir.Python, code, m.Scope)
}
