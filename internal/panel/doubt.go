package panel

import (
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/report"
)

// The less code a package has, the less there is to explain an effect, and the
// less it costs to ask. These bounds are in bytes of source.
const (
	tinyPackage  = 4_000
	smallPackage = 12_000
	// modestPackage is the most for which a file that could not be parsed is a doubt.
	modestPackage = 32_000
)

// A doubt is an effect that no rule blames enough, and that nothing explains.
type doubt struct {
	effect *effect.Effect
	// why completes "the code".
	why string
}

// A doubter looks for them in one package.
type doubter struct {
	bytes int64
	// explained holds the files that fetch a well-known installer, or a build for this platform.
	explained map[string]bool
	// online holds the files that use the network, and unparsed those with broken syntax.
	online, unparsed map[string]bool
	// own holds the places that start the package's own code, which is judged by itself.
	own    map[effect.Site]bool
	blamed map[*effect.Effect]bool
}

// doubtsIn returns the doubts about a package, those in code that runs first before the others.
func doubtsIn(r *report.Report, analysis Analysis) (doubts []doubt) {
	d := newDoubter(r, analysis)
	for _, e := range analysis.Result.Effects {
		if why := d.doubt(e); why != "" {
			doubts = append(doubts, doubt{e, why})
		}
	}
	return doubts
}

func newDoubter(r *report.Report, analysis Analysis) *doubter {
	d := &doubter{
		bytes: analysis.sourceBytes(), explained: map[string]bool{}, online: map[string]bool{}, unparsed: map[string]bool{},
		own: map[effect.Site]bool{}, blamed: map[*effect.Effect]bool{},
	}
	for _, gap := range r.Gaps {
		d.unparsed[gap.File] = d.unparsed[gap.File] || gap.Cause == report.BadSyntax
	}
	for _, match := range slices.DeleteFunc(slices.Clone(analysis.Matches), func(m rules.Match) bool { return m.Scores.Malware == 0 }) {
		d.blamed[match.Effect] = true
	}
	for _, e := range analysis.Result.Effects {
		switch file := e.Site.Unit.File; {
		case usesNetwork(e):
			address := catalog.NewText(e.Target.Text)
			isBuild := address.Host != "" && e.Target.Taint.Labels()&catalog.Platform != 0 && catalog.ClassNamed("address.file").Holds(address)
			d.online[file] = true
			d.explained[file] = d.explained[file] || isBuild || catalog.ClassNamed("address.installer").Holds(address)
		case e.Operation == catalog.ProcessStart && e.Data.Taint.Labels()&catalog.Bundled != 0 && !e.Has(effect.Native):
			d.own[e.Site] = true
		}
	}
	return d
}

func usesNetwork(e *effect.Effect) bool {
	return e.Operation == catalog.NetSend || e.Operation == catalog.NetConnect
}

func (d *doubter) doubt(e *effect.Effect) string {
	if e.Phase == report.Unreached {
		return ""
	}
	if why := d.concealment(e); why != "" {
		return why
	}
	if isFixed(e) && e.Data.Taint.Firm()&(catalog.KeyArgument|catalog.SecretFile|catalog.SecretStore) != 0 {
		return "sends what may be a secret to a fixed address"
	}
	if d.bytes > smallPackage || d.explained[e.Site.Unit.File] {
		return ""
	}
	if why := d.unknownData(e); why != "" {
		return why
	}
	return d.unexplained(e)
}

// concealment is a doubt in a package of any size.
func (d *doubter) concealment(e *effect.Effect) string {
	const usersInput = catalog.Argument | catalog.CommandLine | catalog.FileContent | catalog.Bundled
	acts := usesNetwork(e) || e.Operation == catalog.ProcessStart
	switch {
	case isUndecoded(e) && e.Data.Taint.Labels()&usersInput == 0:
		return "runs a text that could not be decoded"
	case e.Operation == catalog.Obfuscation:
		return "hides the names that it uses"
	case acts && (e.Has(effect.InHiddenCode) || e.Has(effect.OffScreen) || e.Target.Concealed):
		return "hides what it starts or contacts"
	case acts && e.Phase.Unasked() && d.unparsed[e.Site.Unit.File] && d.bytes <= modestPackage:
		return "acts unasked, in a file that could not all be parsed"
	}
	return ""
}

func isUndecoded(e *effect.Effect) bool {
	return e.Operation == catalog.CodeEval && e.Has(effect.Unresolved) &&
		(e.Has(effect.Packed) || e.Data.Taint.Labels()&(catalog.Decoded|catalog.Scrambled) != 0)
}

func (d *doubter) unknownData(e *effect.Effect) string {
	const meaningless = catalog.Platform | catalog.Uncertain | catalog.Overridable | catalog.Serialised | catalog.Bundled | catalog.Started | catalog.Gate | catalog.Bulky
	if !isFixed(e) {
		return ""
	}
	// The client of a service has more code than this, reads the answers, and has a domain of its own.
	address := catalog.NewText(e.Target.Text)
	isOdd := d.bytes <= tinyPackage || address.IsIP() || catalog.Classify("site.", address) != nil
	switch sendsData := e.Data.Taint.Labels()&^meaningless != 0; {
	case sendsData && (isOdd || e.Has(effect.AnswerUnused)):
		return "sends data of unknown meaning to a fixed address"
	case isOdd:
		return "contacts a fixed address for no reason that can be seen"
	}
	return ""
}

// isFixed reports whether an effect goes to a public address that the author chose.
func isFixed(e *effect.Effect) bool {
	if !usesNetwork(e) {
		return false
	}
	address := catalog.NewText(e.Target.Text)
	return address.Host != "" && !address.IsLoopback() && !address.IsPrivate()
}

// rarelyNeeded are the operations that few honest packages have.
var rarelyNeeded = []catalog.Operation{catalog.Capture, catalog.ClipboardWrite, catalog.RegistryWrite, catalog.Decrypt, catalog.WalletOpen}

func (d *doubter) unexplained(e *effect.Effect) string {
	isTiny, unasked := d.bytes <= tinyPackage, e.Phase.Unasked()
	starts := e.Operation == catalog.ProcessStart && !d.own[e.Site]
	runsUnknown := e.Operation == catalog.CodeEval && e.Has(effect.Unresolved) && e.Data.Taint.Labels()&catalog.Bundled == 0
	switch {
	case d.blamed[e], slices.Contains(rarelyNeeded, e.Operation), e.Data.Taint.Labels()&(catalog.SecretFile|catalog.SecretStore) != 0:
		return "does what few packages of its size need to"
	case unasked && usesNetwork(e) && !catalog.NewText(e.Target.Text).IsLoopback():
		return "uses the network unasked"
	case unasked && isTiny && (starts || runsUnknown):
		return "runs a command or other code unasked, and does little else"
	case unasked && (e.Operation == catalog.FileWrite || e.Operation == catalog.FileDelete) && isTiny && liesOutside(e.Target.Text):
		return "changes a file outside its own folder unasked"
	case isTiny && starts && d.online[e.Site.Unit.File]:
		return "uses the network and starts a program, and does little else"
	}
	return ""
}

// liesOutside reports whether a path starts at the root, or at a folder such as ~ or $TEMP.
func liesOutside(path string) bool {
	isRooted := path != "" && strings.ContainsRune(`/~$\`, rune(path[0])) || len(path) > 1 && path[1] == ':'
	return isRooted && !strings.HasPrefix(path, "$PWD")
}

// MayNeedCode reports whether a package with that report could have a file for
// the model. If not, the report alone serves, as one from the cache must.
func MayNeedCode(r *report.Report) bool {
	return len(r.Findings) > 0 || slices.ContainsFunc(r.Capabilities, func(c report.Capability) bool {
		operation := catalog.Operation(c.Name)
		return c.Phase != report.Unreached && operation != catalog.EnvRead && operation != catalog.FileList
	})
}
