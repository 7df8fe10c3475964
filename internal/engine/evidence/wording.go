package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/effect"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/report"
)

var phaseEndings = map[report.Phase]string{
	report.Install:   " while it installs.",
	report.Startup:   " at every start-up.",
	report.Import:    " when it is imported.",
	report.Call:      " when it is called.",
	report.Unreached: ", in code that nothing loads.",
}

var triggerEndings = map[report.Trigger]string{
	report.Launch:  " whenever its command is run.",
	report.Request: " when the user asks for that.",
}

// launchEnding says what starts code that is no package's command, or else returns "".
func launchEnding(e *effect.Effect) string {
	switch {
	case e.Trigger != report.Launch:
		return ""
	case e.Has(effect.InInstructions):
		return " when an agent follows its instructions."
	case e.Has(effect.InJob):
		return " whenever the job runs."
	case e.Has(effect.InExtension):
		return " when the editor activates it."
	}
	return ""
}

func message(match rules.Match) string {
	text := strings.NewReplacer(
		"{target}", describe(match.Effect.Operation, match.Effect.Target),
		"{source}", describeSource(match),
		"{data}", describeData(match.Origins),
	).Replace(match.Rule.Message)
	if strings.HasSuffix(text, ".") { // the phase is beside the point
		return text
	}
	ending := cmp.Or(launchEnding(match.Effect), triggerEndings[match.Effect.Trigger], phaseEndings[match.Effect.Phase])
	if strings.HasPrefix(ending, ",") {
		text = strings.TrimSuffix(text, ",")
	}
	return text + ending
}

func describeSource(match rules.Match) string {
	if match.Source != nil && match.Source.Labels&catalog.Network == 0 {
		return describe(catalog.FileRead, match.Source.From)
	}
	return describe(catalog.NetSend, sourceOf(match))
}

func describe(operation catalog.Operation, target effect.Operand) string {
	const longest = 80
	text := catalog.NewText(target.Text)
	isAddress := operation == catalog.NetSend || operation == catalog.NetConnect || operation == catalog.DependencyURL ||
		(operation == catalog.EmbeddedText || operation == catalog.Order) && text.Host != ""
	switch {
	case isAddress && text.Host == "":
		return "an address that is only known at run time"
	case isAddress:
		if class := catalog.Classify("site.", text); class != nil {
			return fmt.Sprintf("%s (%s)", shorten(text.Host, longest), class.Noun)
		}
		return shorten(text.Host, longest)
	case strings.Trim(target.Text, catalog.Hole) == "":
		return "something that is only known at run time"
	}
	return "`" + shorten(strings.Join(strings.Fields(target.Text), " "), longest) + "`"
}

var labelNouns = map[catalog.Labels]string{
	catalog.EnvAll: "every environment variable", catalog.Clipboard: "the clipboard", catalog.Keystrokes: "keystrokes",
	catalog.Screen: "pictures of the screen or camera", catalog.Typed: "what the user types",
	catalog.HostName: "the host name", catalog.HostUser: "the user name", catalog.HostPath: "local paths",
	catalog.HostAddress: "the host's address", catalog.FileListing: "a list of files",
}

func noun(origin *effect.Origin) string {
	switch labels := origin.Labels & catalog.Traced; {
	case labelNouns[labels] != "":
		return labelNouns[labels]
	case labels&catalog.KeyArgument != 0:
		return "the argument " + shorten(origin.What, 40)
	case labels == catalog.Intercepted:
		return "what other code passes to " + origin.What
	}
	return shorten(origin.What, 60)
}

func describeData(origins []*effect.Origin) string {
	var nouns []string
	for _, origin := range origins {
		if !slices.Contains(nouns, noun(origin)) {
			nouns = append(nouns, noun(origin))
		}
	}
	if len(nouns) == 0 {
		return "data"
	}
	return listed(nouns)
}

func listed(words []string) string {
	if len(words) == 1 {
		return words[0]
	}
	return strings.Join(words[:len(words)-1], ", ") + " and " + words[len(words)-1]
}

// OriginLabel says what happens at a source, such as "reads the host name".
func OriginLabel(origin *effect.Origin) string {
	switch {
	case origin.Labels&catalog.Traced == catalog.Decoded:
		return "decodes " + strings.Join(origin.Decoders, ", then ")
	case origin.Labels&catalog.Traced == catalog.Encrypted:
		return "encrypts with " + noun(origin)
	case origin.Labels&catalog.Traced == catalog.Socket && origin.From.Text == "":
		return "opens a connection"
	case origin.Labels&catalog.Traced == catalog.Socket:
		return "connects to " + describe(catalog.NetConnect, origin.From)
	case origin.Labels&catalog.Network != 0 && origin.Labels&catalog.Traced&^(catalog.Network|catalog.Socket) == 0:
		return "receives data from " + describe(catalog.NetSend, origin.From)
	case origin.Labels&catalog.FileContent != 0 && origin.From.Text != "":
		return "reads " + noun(origin) + " from " + describe(catalog.FileRead, origin.From)
	}
	return "reads " + noun(origin)
}

var operationLabels = map[catalog.Operation]string{
	catalog.NetSend: "sends it to {}", catalog.NetConnect: "connects to {}", catalog.NetListen: "listens for connections",
	catalog.ProcessStart: "starts {}", catalog.StreamRedirect: "redirects a standard stream", catalog.CodeEval: "runs it as code",
	catalog.NativeLoad: "loads native code", catalog.FileRead: "reads {}", catalog.FileList: "lists {}", catalog.FileWrite: "writes {}",
	catalog.FileDelete: "deletes {}", catalog.EnvRead: "reads the environment", catalog.RegistryWrite: "sets {}",
	catalog.ClipboardWrite: "writes to the clipboard", catalog.Capture: "watches the user's input", catalog.Decrypt: "decrypts stored secrets",
	catalog.EmbeddedText: "starts a program that names {}", catalog.WalletOpen: "opens a wallet with it",
	catalog.Hook: "replaces {}", catalog.DependencyURL: "depends on code from {}", catalog.BinShadow: "installs a program named {}",
	catalog.InjectCommand: "starts {}", catalog.InjectCode: "runs it as code", catalog.InjectPath: "opens {}", catalog.InjectObject: "builds the objects that it names",
	catalog.Comment: "speaks to a reviewer", catalog.Obfuscation: "hides the names that it uses", catalog.Order: "gives the order",
}

// EffectLabel says what an effect does, such as "listens for connections".
func EffectLabel(e *effect.Effect) string {
	label := operationLabels[e.Operation]
	const worthSending = catalog.Traced&^catalog.Decoded | catalog.Argument
	if e.Operation == catalog.NetSend && e.Data.Taint.Labels()&worthSending == 0 {
		label = "contacts {}"
	}
	return strings.Replace(label, "{}", describe(e.Operation, e.Target), 1)
}

func summary(r *report.Report) string {
	switch {
	case r.Verdict.AtLeast(report.Suspicious):
		return r.Findings[0].Message
	case !r.Complete && r.Gaps[0].File != "":
		return "Not fully judged: " + r.Gaps[0].File + ": " + r.Gaps[0].Detail
	case !r.Complete:
		return "Not fully judged: " + r.Gaps[0].Detail
	case slices.ContainsFunc(r.Findings, report.Finding.IsFlaw):
		return "No sign of malware was found, but its server has a flaw that a client could use."
	}
	return "No sign of harm was found."
}

// recommendations come in the order in which to act: contain, remove, rotate,
// report, and look further.
func recommendations(r *report.Report, matches []rules.Match) []string {
	var advice []string
	for _, match := range matches {
		for _, line := range match.Rule.Advice {
			if match.Scores.Malware >= report.SuspiciousFrom && !slices.Contains(advice, line) {
				advice = append(advice, line)
			}
		}
	}
	// Rules order their own advice; across rules, removal goes before rotation.
	slices.SortStableFunc(advice, func(a, b string) int {
		return compareBool(strings.HasPrefix(a, "Rotate"), strings.HasPrefix(b, "Rotate"))
	})
	switch r.Verdict {
	case report.Malicious:
		return slices.Concat([]string{
			"Do not install it. If it has run, take that machine off the network.",
			"Remove the package, and clear it from caches, lockfiles and built images.",
		}, advice, []string{
			"Report it to the registry that served it.",
			"Check the maintainer's other packages and recent releases.",
		})
	case report.Suspicious:
		return slices.Concat([]string{"Hold the install until someone has read the lines above."}, whileInDoubt(advice))
	case report.Incomplete:
		return []string{"Do not take it for safe. Mend the cause of the gap, and scan it again."}
	}
	return nil
}

// Blame rewrites the summary and the advice of a report that a comparison has made malicious.
func Blame(r *report.Report, concealed *report.Finding) {
	r.Summary = concealed.Message + " The former release did not."
	r.Recommendations = recommendations(r, nil)
}

// whileInDoubt puts first the advice that settles the doubt, and makes the rest depend on the outcome.
func whileInDoubt(advice []string) []string {
	var checks, remedies []string
	for _, sentence := range advice {
		switch verb, rest, _ := strings.Cut(sentence, " "); verb {
		case "Read", "Scan", "Have":
			checks = append(checks, sentence)
		default:
			remedies = append(remedies, "If it is harmful and has run: "+strings.ToLower(verb)+" "+rest)
		}
	}
	return append(checks, remedies...)
}
