package world

import (
	"path"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/interp"
	"github.com/customs/customs/internal/engine/value"
)

// Unknown takes a library that is given a written file's path to read it, and one
// that is given fetched or decoded data and a path to write it there. In code that
// runs unasked, one that is given an address may fetch it, and one that is given a dropper, for no result, may run it.
func (World) Unknown(m *interp.Machine, c *interp.Call) (read *effect.Taint) {
	if address := c.Arg(0); m.Phase.Unasked() && c.IsToLibrary() && strings.HasPrefix(address.Text(), "http") && m.HostOf(address) != "" {
		read = receive(m, c, address, 0).Taint.Weakened(catalog.Traced)
	}
	if m.Phase.Unasked() && len(c.Args) > 0 && m.Frame.Discards(c.Node) {
		runDroppersAmong(m, c, c.Args, 0)
	}
	carried := c.Taint().Only(catalog.Network | catalog.Decoded)
	if carried == nil && !hostState(m).holdsLabels {
		return read
	}
	m.NoteWorldRead()
	for _, arg := range c.Args {
		if !arg.IsText() && arg.As(value.HandleShape) == nil || strings.ContainsAny(arg.Text(), " \n") || strings.Contains(arg.Text(), "://") {
			continue
		}
		key := FileKey(m, arg)
		if written := hostState(m).files[key]; written != nil {
			read = read.Union(written.Content.Carried().Only(catalog.Traced))
		} else if carried != nil && arg.IsText() && !arg.Has(catalog.Network|catalog.Decoded) && isFileName(key) && m.Frame.Discards(c.Node) {
			putFile(m, key, value.Value{Taint: carried})
		}
	}
	return read
}

// runDroppersAmong runs the values that are whole commands to download and run something. What they fetch is a guess.
func runDroppersAmong(m *interp.Machine, c *interp.Call, values []value.Value, depth int) {
	const maxDepth, maxLine = 2, 1000
	for _, v := range values[:min(len(values), value.MaxChoices)] {
		switch o := v.Object(); {
		case o != nil && o.IsData() && depth < maxDepth:
			runDroppersAmong(m, c, o.Items, depth+1)
			for _, field := range o.Slots[:min(len(o.Slots), value.MaxChoices)] {
				runDroppersAmong(m, c, []value.Value{field.Value}, depth+1)
			}
		case len(v.Text()) < maxLine && strings.Contains(v.Text(), "|") && !hostState(m).guessing && catalog.ClassNamed("command.dropper").Holds(catalog.NewText(v.Text())) && !onlyShows(c):
			hostState(m).guessing = true
			startProcess(m, &interp.Call{Node: c.Node, API: &catalog.API{}}, v)
			hostState(m).guessing = false
		}
	}
}

// onlyShows reports whether a call is named as one that prints, as a hint on how to install something is.
func onlyShows(c *interp.Call) bool {
	if c.Node == nil || len(c.Node.Kids) == 0 || c.Node.Kids[0] == nil {
		return false
	}
	return catalog.ClassNamed("member.shows").Holds(catalog.NewText(c.Node.Kids[0].Text))
}

// isFileName tells a path from the other words that libraries are given.
func isFileName(key string) bool {
	const longestExtension = 5
	extension := path.Ext(key)
	return strings.Contains(key, "/") || len(extension) > 1 && len(extension) <= longestExtension
}
