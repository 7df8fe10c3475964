package panel

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/customs/customs/internal/model"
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
	// MayAsk offers to show more, and Round counts how often that was done.
	MayAsk bool
	Round  int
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
		Temperature: st.temperature, TopP: st.topP, MaxOutput: answerTokens, Schema: st.schema(answerTokens, q.MayAsk),
	}
}

// longestName bounds that of a request.
const longestName = 120

// listed returns the most quotes, or recommendations, that an answer may give.
func listed(answerTokens int) int { return min(2+answerTokens/4000, 4) }

// fieldLength bounds a field's characters, so that all fields fit the tokens for the answer.
func (st stage) fieldLength(answerTokens int) int {
	const skeletonTokens, charactersPerToken, shortest, longest = 140, 3, 20, 1000
	fields := len(st.prose) + 1 + 3*listed(answerTokens)
	return min(max((answerTokens-skeletonTokens)*charactersPerToken/fields, shortest), longest)
}

func (st stage) schema(answerTokens int, mayAsk bool) model.Schema {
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
	add(model.Schema{Type: "array", Items: new(object(sentence, "quote", "claim")), MaxItems: listed(answerTokens)}, "evidence")
	if st.name == critiqueStage.name {
		add(sentence, "summary")
		add(model.Schema{Type: "array", Items: &sentence, MaxItems: listed(answerTokens)}, "recommendations")
	} else {
		add(sentence, "conclusion")
	}
	if mayAsk {
		add(model.Schema{Type: "array", Items: new(object(model.Schema{Type: "string", MaxLength: longestName}, "kind", "name")), MaxItems: maxRequests}, "requests")
	}
	// A list of values is the one way to bound a number that every server knows.
	add(object(model.Schema{Type: "number", Enum: []float64{0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1}}, scoreNames[:]...), "scores")
	return model.Object(properties...)
}
