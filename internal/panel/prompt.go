package panel

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/customs/customs/internal/model"
	"github.com/customs/customs/report"
)

//go:embed prompts
var promptFiles embed.FS

var prompts = sync.OnceValue(func() *template.Template {
	return template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl"))
})

// A stage is one of the panel's three steps. Each samples less freely than the last.
type stage struct {
	name              string
	temperature, topP float64
	// prose names the answer's fields of text, before the evidence.
	prose []string
}

var (
	reportFields  = []string{"purpose", "sources", "sinks", "flows", "anomalies", "analysis"}
	reportStage   = stage{"report", 1, 0.9, reportFields}
	finalStage    = stage{"final", 0.5, 0.5, reportFields}
	critiqueStage = stage{"critique", 0.75, 0.6, []string{
		"behaviours", "reasoning", "score_review", "justification", "assumptions", "consistency", "without_consent", "payload",
	}}
)

// A viewpoint keeps the panel's members from making the same mistake.
type viewpoint struct{ Role, Question string }

var viewpoints = []viewpoint{
	{"a malware analyst", "Follow the data: what is read, where does it go, and who gains?"},
	{"a maintainer of honest packages", "Is there an ordinary reason for each thing that it does?"},
	{"an incident responder", "What happens to a machine that runs it, and was the user asked?"},
	{"a reverse engineer", "What does it hide, and what does the hidden part do?"},
	{"a supply-chain auditor", "Does any part look added to code that has another purpose?"},
}

func viewpointOf(number int) viewpoint { return viewpoints[(number-1)%len(viewpoints)] }

// A question fills a stage's template.
type question struct {
	Code, Opinions string
	// Number is the member's place on the panel, from 1.
	Number int
	// Words is how long a field of the answer may be.
	Words int
}

// Tag marks the fences. The code cannot close its own, since it cannot hold its own digest.
func (q question) Tag() string {
	sum := sha256.Sum256([]byte(q.Code))
	return fmt.Sprintf("%x", sum[:8])
}

// Viewpoint is that of the member who is asked.
func (q question) Viewpoint() viewpoint { return viewpointOf(q.Number) }

func fill[T question | string](name string, data T) string {
	var out strings.Builder
	if err := prompts().ExecuteTemplate(&out, name, data); err != nil {
		panic(fmt.Errorf("the built-in prompt %s: %w", name, err))
	}
	return out.String()
}

func (st stage) request(q question, answerTokens int) model.Request {
	// A model that is not told of the schema's bounds is cut off by them in mid-sentence.
	const charactersPerWord = 7
	q.Words = st.fieldLength(answerTokens) / charactersPerWord
	return model.Request{
		System: fill("system.tmpl", ""), User: fill(st.name+".tmpl", q),
		Temperature: st.temperature, TopP: st.topP, MaxOutput: answerTokens, Schema: st.schema(answerTokens),
	}
}

// listed is the most quotes, or recommendations, that an answer may give.
const listed = 2

// fieldLength bounds a field's characters, so that all fields fit the tokens for the answer.
func (st stage) fieldLength(answerTokens int) int {
	const skeletonTokens, charactersPerToken, shortest, longest = 140, 3, 20, 1000
	fields := len(st.prose) + 1 + 3*listed
	return min(max((answerTokens-skeletonTokens)*charactersPerToken/fields, shortest), longest)
}

func (st stage) schema(answerTokens int) model.Schema {
	sentence := model.Schema{Type: "string", MaxLength: st.fieldLength(answerTokens)}
	var properties []model.Property
	add := func(schema model.Schema, names ...string) {
		for _, name := range names {
			properties = append(properties, model.Property{Name: name, Schema: schema})
		}
	}
	object := func(schema model.Schema, names ...string) model.Schema {
		members := make([]model.Property, len(names))
		for i, name := range names {
			members[i] = model.Property{Name: name, Schema: schema}
		}
		return model.Object(members...)
	}
	add(sentence, st.prose...)
	add(model.Schema{Type: "array", Items: new(object(sentence, "quote", "claim")), MaxItems: listed}, "evidence")
	if st.name == critiqueStage.name {
		add(sentence, "summary")
		add(model.Schema{Type: "array", Items: &sentence, MaxItems: listed}, "recommendations")
	} else {
		add(sentence, "conclusion")
	}
	// A list of values is the one way to bound a number that every server knows.
	add(object(model.Schema{Type: "number", Enum: []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}}, scoreNames[:]...), "scores")
	return model.Object(properties...)
}

// opinions retells earlier answers in that many tokens. Each gets an equal
// share, and starts with what matters most. Struck claims are not passed on.
func opinions(reports []report.Assessment, critiques []critique, tokens int) string {
	var all []string
	for i, a := range reports {
		all = append(all, retell(fmt.Sprintf("Report %d", i+1), a.Scores, a.Unscored, a.Citations, []string{
			"conclusion", a.Conclusion, "flows", a.Flows, "analysis", a.Analysis, "anomalies", a.Anomalies,
			"sources", a.Sources, "sinks", a.Sinks, "purpose", a.Purpose,
		}))
	}
	for i, c := range critiques {
		fields := []string{"summary", c.summary}
		for j, check := range c.checks {
			fields = append(fields, critiqueStage.prose[j], strings.Join(check, " "))
		}
		all = append(all, retell(fmt.Sprintf("Critique %d", i+1), c.scores, nil, c.Citations, fields))
	}
	for i, opinion := range all {
		all[i] = clip(visible(opinion), tokens/len(all))
	}
	return clip(strings.Join(all, ""), tokens)
}

// retell takes fields as names, each followed by its text.
func retell(title string, scores report.Scores, unscored []string, citations report.Citations, fields []string) string {
	text := title + ": " + listScores(scores, unscored) + "\n"
	if struck := len(citations.Struck); struck > 0 {
		text += fmt.Sprintf("quotes struck as not in the code: %d\n", struck)
	}
	for i := 0; i < len(fields); i += 2 {
		if fields[i+1] != "" {
			text += fields[i] + ": " + oneLine(fields[i+1]) + "\n"
		}
	}
	for _, quote := range citations.Evidence {
		text += fmt.Sprintf("evidence: `%s` %s\n", oneLine(quote.Quote), oneLine(quote.Claim))
	}
	return text
}
