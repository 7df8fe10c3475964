package report

// BuiltIn is the name of the reviewer that needs no model.
const BuiltIn = "builtin"

// PanelRule is the rule of the finding with which a model raises a verdict.
const PanelRule = "review/panel"

// A Review is what the panel made of one file.
type Review struct {
	File      string       `json:"file"`
	Reports   []Assessment `json:"reports"`
	Critiques []Critique   `json:"critiques"`
	// Final is nil if the panel did not get that far; the report's gaps say why.
	Final *Assessment `json:"final"`
	// Outcome says what became of the panel's opinion, and Reason why.
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	// KeptBy lists the conditions that kept the package's verdict against the panel's opinion.
	KeptBy []Condition `json:"kept_by,omitempty"`
	// Requests are what reviewers asked to see, beyond the first excerpt.
	Requests []CodeRequest `json:"requests,omitempty"`
	// Reused says that the answers are those for another file with the same payload.
	Reused bool `json:"reused,omitempty"`
	// Notes tell of trouble that was overcome, such as a retry.
	Notes []string `json:"notes"`
	// Prompt is set in a dry run: the first request, as it would be sent.
	Prompt string `json:"prompt,omitempty"`
}

// An Outcome says what a review did to a file's verdict.
type Outcome string

// The outcomes.
const (
	Agreed  Outcome = "agreed"
	Raised  Outcome = "raised"
	Cleared Outcome = "cleared"
	// Dissented is a different opinion that had no power to change the verdict.
	Dissented Outcome = "dissented"
	// Unfinished is a review without a final judgement.
	Unfinished Outcome = "unfinished"
	// Planned is a review that a dry run did not carry out.
	Planned Outcome = "planned"
	// Waiting is a review that needs the answers to a batch of requests.
	Waiting Outcome = "waiting"
)

// A Condition is a rule of authority that a review did not meet.
type Condition string

// The conditions. The first two bear on any change, the next three on raising a verdict, and the rest on clearing one.
const (
	NeverLowered  Condition = "never-lowered"
	NotCalibrated Condition = "not-calibrated"
	NoQuote       Condition = "no-quote"
	NoMajority    Condition = "no-majority"
	// NotLoaded is code that nothing loads, which is at most suspicious.
	NotLoaded         Condition = "not-loaded"
	AddressesReviewer Condition = "addresses-reviewer"
	FlaggedUnseen     Condition = "flagged-code-unseen"
	RequestUnmet      Condition = "request-unmet"
	// UnreadableCode is code that is run, but is fetched, or could not be decoded or read.
	UnreadableCode Condition = "unreadable-code"
	OutsideReports Condition = "outside-reports"
	FaultyAnswers  Condition = "faulty-answers"
	NotUnanimous   Condition = "not-unanimous"
	// OtherFindings says that the file was cleared, and another was not.
	OtherFindings Condition = "other-findings"
)

// A CodeRequest is a reviewer's request to see more of the package.
type CodeRequest struct {
	// Kind is function, callers, file or layer, if the reviewer kept to those.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Found says that the package has such a text.
	Found bool `json:"found"`
}

// An Assessment is one reviewer's report on a file: a first report, or the
// final judgement.
type Assessment struct {
	Model      string `json:"model"`
	Viewpoint  string `json:"viewpoint,omitempty"`
	Purpose    string `json:"purpose"`
	Sources    string `json:"sources"`
	Sinks      string `json:"sinks"`
	Flows      string `json:"flows"`
	Anomalies  string `json:"anomalies"`
	Analysis   string `json:"analysis"`
	Conclusion string `json:"conclusion"`
	Scores     Scores `json:"scores"`
	// Unscored names the scores that a report written elsewhere left out.
	Unscored []string `json:"unscored,omitempty"`
	Citations
}

// Citations are a reviewer's quotes, sorted by whether the code holds them.
type Citations struct {
	Evidence []Quote `json:"evidence"`
	// Struck are quotes that are not in the file or its layers. Their claims count for nothing.
	Struck []Quote `json:"struck,omitempty"`
}

// A Quote is a piece of code, and the claim that rests on it.
type Quote struct {
	Quote string `json:"quote"`
	Claim string `json:"claim"`
	// At is where the quote was found, and nil if it is struck.
	At *Location `json:"at,omitempty"`
}

// A Critique checks reports against the code.
type Critique struct {
	// Review is Markdown: the six checks, the three scores and recommendations.
	Review string `json:"review"`
	Model  string `json:"model"`
	// ReportNumber is its place among the critiques, from 1.
	ReportNumber int    `json:"report_number"`
	Scores       Scores `json:"scores"`
	Citations
}

// A Panel says how a model took part in one report.
type Panel struct {
	Model  string `json:"model"`
	DryRun bool   `json:"dry_run,omitempty"`
	// Calibrated says that the model passed calibration, and so may change a
	// verdict. Calibration says how that went, and is empty if nothing was reviewed.
	Calibrated  bool   `json:"calibrated"`
	Calibration string `json:"calibration,omitempty"`
	// AnalysisVerdict is the verdict without the model.
	AnalysisVerdict Verdict `json:"analysis_verdict"`
	Usage           Usage   `json:"usage"`
}

// Usage is what a model was paid for. In a dry run it is an upper estimate,
// unless a call is repeated or a reviewer asks for more.
type Usage struct {
	// Calls counts the requests that went to the model, each once however often
	// it was retried; Cached counts those answered from the cache, at no cost.
	Calls        int `json:"calls"`
	Cached       int `json:"cached"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Calls += other.Calls
	u.Cached += other.Cached
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
}

// The causes of the gaps that a review leaves. None of them blocks.
const (
	// ModelFailed is a call that got no answer: an error, a time-out or a refusal.
	ModelFailed Cause = "model-failed"
	// ModelAnswer is an answer that was cut off, unreadable or untrue to the code.
	ModelAnswer Cause = "model-answer"
	// ModelContext is code that did not fit the model's context.
	ModelContext Cause = "model-context"
	// ModelBudget is a review left undone for want of tokens.
	ModelBudget Cause = "model-budget"
	// ModelPending is a call whose answer is not yet in any batch file.
	ModelPending Cause = "model-pending"
)
