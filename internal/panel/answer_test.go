package panel

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/catalog"
	"github.com/customs/customs/internal/engine/rules"
	"github.com/customs/customs/report"
)

const tidy = `{"conclusion":"Steals.","scores":{"malware":0.9,"obfuscated":0,"security_risk":1,"confidence":0.8}}`

var tidyScores = report.Scores{Malware: 0.9, SecurityRisk: 1, Confidence: 0.8}

// answers maps what a model wrote to a part of the error, or to nothing if it means the same as tidy.
var answers = map[string]string{
	tidy:                         "",
	"```json\n" + tidy + "\n```": "",
	"For f() { it holds that: " + tidy + " Done.":                                                              "",
	`<think>Is {"malware": 0} right?</think>` + tidy:                                                           "",
	`{"Conclusion":"Steals.","Malware score":"0.9","obfuscation":0,"securityRisk":"10/10","confidence":"80%"}`: "",
	"":                                       "no valid JSON",
	tidy[:len(tidy)-1]:                       "not a valid JSON object",
	tidy + tidy:                              "more than one",
	strings.Replace(tidy, "0.9", "90", 1):    "out of the range",
	strings.Replace(tidy, "0.9", `"NaN"`, 1): "not a number",
	strings.Replace(tidy, "0.9", "null", 1):  "malware is missing",
	strings.Repeat("{", 100_000):             "stray braces",
}

func assessmentIn(text string) (report.Assessment, error) {
	object, _, err := objectIn(text)
	if err != nil {
		return report.Assessment{}, err
	}
	return readAssessment(object)
}

func TestAnswersAsModelsWriteThem(t *testing.T) {
	for text, want := range answers {
		a, err := assessmentIn(text)
		if want == "" && (err != nil || a.Scores != tidyScores || a.Conclusion != "Steals.") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.200s: got %+v, %v", text, a, err)
		}
	}
}

const listener = "import socket\nif ready:\n    socket.socket().listen('a port')\n"

func FuzzAnswer(f *testing.F) {
	for text := range answers {
		f.Add(shorten(text, 200))
	}
	f.Add(`{"summary":"## x\n[a](b)","evidence":["3| socket.socket()",{"quote":"é","claim":[{"a":"b"}]}],` + tidy[1:])
	s := trial{File: "a.py", Code: listener}.subject()
	quotes := newFinder(s)
	f.Fuzz(func(t *testing.T, text string) {
		object, _, err := objectIn(text)
		if err != nil {
			return
		}
		if a, err := readAssessment(object); err == nil {
			for _, score := range scoreFields(&a.Scores) {
				if !(*score >= 0 && *score <= 1) {
					t.Errorf("accepted %+v", a.Scores)
				}
			}
			for _, quote := range quotes.verify(a.Citations).Evidence {
				if code := listener[quote.At.Offset:][:quote.At.Length]; code == "" || !strings.Contains(squeeze(quote.Quote), squeeze(code)) {
					t.Errorf("%q was verified by %q", quote.Quote, code)
				}
			}
		}
		if c, err := readCritique(object); err == nil {
			c.Citations = quotes.verify(c.Citations)
			if markdown := c.publish(s, "m", 1).Review; strings.Count(markdown, "\n## Final scores\n") != 1 || strings.Contains(markdown, "](") {
				t.Errorf("the answer shaped the critique:\n%s", markdown)
			}
		}
	})
}

func TestQuotesAsModelsCopyThem(t *testing.T) {
	quotes := newFinder(trial{Code: listener}.subject())
	for quote, line := range map[string]int{
		"socket.socket().listen('a port')": 3, `listen( "a port" )`: 3, "3|     socket.socket()": 3, "`if ready:`": 2,
		"if ready: socket.socket(...": 2, "socket.socket().connect(": 0, "IF READY": 0, " ": 0, "...": 0,
	} {
		if at, found := quotes.find(quote); found != (line > 0) || found && at.locate().Line != line {
			t.Errorf("%q: found is %v, want line %d", quote, found, line)
		}
	}
}

func utf16Of(text string) string {
	return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
}

func TestReportsAsPeopleSaveThem(t *testing.T) {
	const flat = `{"conclusion": "Steals.", "malware": 0.9, "obfuscated": 0, "securityRisk": 1, "confidence": "0,8"}`
	want, err := ReadReports(strings.NewReader("[" + tidy + "," + tidy + "]"))
	if err != nil || len(want) != 2 || want[0].Scores != tidyScores {
		t.Fatalf("%+v, %v", want, err)
	}
	for name, text := range map[string]string{
		"lines":               tidy + "\n" + flat + "\n",
		"lines from Notepad":  "\ufeff" + tidy + "\r\n\r\n" + flat,
		"from PowerShell":     utf16Of("[\r\n" + tidy + ",\r\n" + flat + "\r\n]\r\n"),
		"files run together":  tidy + "\ufeff" + flat,
		"from a chat":         "```json\n" + tidy + "\n```\n\n```\n" + flat + "\n```\n",
		"output of review":    `{"reports": [` + tidy + "," + flat + `], "critiques": []}`,
		"under a comment":     "# exported\n" + tidy + "\n" + strings.ReplaceAll(flat, " ", "\u00a0"),
		"with commas":         tidy + ",\n" + flat + ",",
		"amid words":          "Here is one:\n```json\n" + tidy + "\n```\nAnd another:\n```\n" + flat + "\n```\nAnything else?",
		"wrapped":             `{"report": ` + tidy + `}{"report_number": 2, "report": ` + flat + `}`,
		"wrapped as a string": fmt.Sprintf(`{"report": %q} [%q]`, tidy, flat),
	} {
		if got, err := ReadReports(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

func TestScoresAreReadFromProse(t *testing.T) {
	got, err := ReadReports(strings.NewReader(`{"review": "Malware score: 0.2 is low.\n**Malware Score:** **0.9**\n- Risk score: 8/10", "model": "m"}`))
	if err != nil || got[0].Model != "m" || got[0].Scores != (report.Scores{Malware: 0.9, SecurityRisk: 0.8}) || len(got[0].Unscored) != 2 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestEarlierCritiquesAndProseAreRead(t *testing.T) {
	const text = "## Analysis\n\nIt steals\nthe keys.\n\n```python\nsend(keys, address)\n```\n\n**Conclusion:**\nMalicious.\n\n| Malware | 0.9 |\n\n### Recommendations\n- Remove it.\n"
	record := fmt.Sprintf(`{"review": %q, "model": "m", "report_number": 1}`, text)
	for name, given := range map[string]string{
		"records run together":    record + record,
		"with breaks as they are": strings.ReplaceAll(record+"\n"+record, `\n`, "\n"),
		"Markdown with titles":    "# Report 1\n" + text + "# Report 2\n" + text,
		"from Notepad":            "\ufeff" + strings.ReplaceAll("**Report 1**\n"+text+"**Report 2**\n"+text, "\n", "\r\n"),
	} {
		got, err := ReadReports(strings.NewReader(given))
		if err != nil || len(got) != 2 {
			t.Fatalf("%s: %+v, %v", name, got, err)
		}
		for _, a := range got {
			if a.Analysis != "It steals the keys." || !strings.HasPrefix(a.Conclusion, "Malicious.") || a.Scores.Malware != 0.9 || len(a.Evidence) != 1 {
				t.Errorf("%s: %+v", name, a)
			}
		}
	}
}

func TestBadReportsNameTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "holds no report",
		"import os\nos.system(line)\n": "looks like code",
		"[]":                           "holds no report",
		"PK\x03\x04\x00\x00\x00 zip":   "not a text file",
		tidy + "\n{oops}\n":            "near line 2",
		"[" + tidy + ", 3]":            "report 2: it is not a JSON object",
		`{"malware": "high"}`:          "report 1: the score malware is not a number",
		`{"name": "left-pad"}`:         "neither text nor scores",
	} {
		if _, err := ReadReports(strings.NewReader(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzGivenReports(f *testing.F) {
	f.Add(tidy)
	f.Add("{\"review\": \"No `İ.listen()` at hxxp://a[.]example/…, but socket.socket is not a reverse shell. Risk score: 1\"}")
	s := trial{File: "a.py", Code: listener}.subject()
	f.Fuzz(func(t *testing.T, text string) {
		given, err := ReadReports(strings.NewReader(text))
		if err != nil {
			return
		}
		w := Worklist{Report: &report.Report{}, Given: given, subjects: []*subject{s}}
		if w.ReviewBuiltIn(); len(w.Report.Reviews[0].Reports) != len(given) || w.Report.Reviews[0].Critiques[0].Scores != s.scores {
			t.Errorf("got %+v", w.Report.Reviews[0])
		}
	})
}

// A renamed rule or label would otherwise turn a true claim into a refuted one.
func TestBehavioursNameFactsThatExist(t *testing.T) {
	set, err := rules.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{}
	for _, rule := range set.Rules {
		family, _, _ := strings.Cut(rule.ID, "/")
		known[rule.ID], known[family] = true, true
	}
	for _, b := range behaviours() {
		for _, facts := range append([][]string{b.Shown, b.Against}, b.Possible...) {
			for _, fact := range facts {
				kind, label, _ := strings.Cut(fact, ":")
				if strings.Contains(fact, "/") && !known[fact] || (kind == "sends" && label != "anything" || kind == "reads" || kind == "guard") && catalog.LabelsNamed(label).Name() != label {
					t.Errorf("%s rests on %s, which does not exist", b.Name, fact)
				}
			}
		}
	}
}
