package panel_test

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var refutation = regexp.MustCompile(`(?m)^- Refuted .*`)

func TestProseReportsAreJudgedRightly(t *testing.T) {
	files, counts := map[string]string{"stealer": stealer, "framework": framework}, map[bool]int{}
	for _, section := range txtar.Parse(must(os.ReadFile("testdata/prose.txtar"))).Files {
		text := string(section.Data)
		if extension := path.Ext(section.Name); extension != "" {
			files[strings.TrimSuffix(section.Name, extension)] = writeFile(t, section.Name, text)
			continue
		}
		fault, isWrong := strings.CutPrefix(text, "wrong: ")
		if counts[isWrong]++; isWrong {
			fault, text, _ = strings.Cut(fault, "\n")
		}
		critique := reviewOf(t, files[path.Dir(section.Name)], text).Critiques[0].Review
		checkNothingIsRepeated(t, critique)
		refuted := refutation.FindAllString(critique, -1)
		isUnjust := func(line string) bool { return !isWrong || !regexp.MustCompile(fault).MatchString(line) }
		if isWrong && len(refuted) == 0 || slices.ContainsFunc(refuted, isUnjust) || !isWrong && !strings.Contains(critique, "- Confirmed") {
			t.Errorf("%s was misjudged:\n%s", section.Name, critique)
		}
	}
	if counts[true] != 10 || counts[false] != 10 {
		t.Errorf("%d reports are wrong, and %d right", counts[true], counts[false])
	}
}

var sentenceEnd = regexp.MustCompile(`[.!?] +|[.!?]?\n+(- )?`)

func checkNothingIsRepeated(t *testing.T, critique string) {
	t.Helper()
	said := map[string]bool{}
	for _, sentence := range sentenceEnd.Split(strings.ToLower(critique), -1) {
		if said[sentence] && len(strings.Fields(sentence)) > 1 {
			t.Errorf("%q is said twice in:\n%s", sentence, critique)
		}
		said[sentence] = true
	}
}

// The points are those of two critiques that a hosted model wrote on such files.
func TestTheCritiqueCoversWhatAGoodOneDoes(t *testing.T) {
	const reports = `{"conclusion": "It is malicious.", "malware": 1, "obfuscated": 0, "securityRisk": 1, "confidence": 0.9}`
	both := map[string]string{
		"the malware score, with a reason": `malware right, at [\d.]+, as `, "the risk score, with a reason": `security_risk right, at 1, as `,
		"a high risk is justified": `above 0.5, which is justified`, "no consent": `Nobody is asked`, "it is automatic": `runs automatically`,
		"what is assumed": `calling it harm assumes`, "the scores are consistent": `confidence included, agree`, "a summary": `The file is malicious`,
		"remove it": `Remove the package`, "report it": `Report it to the registry`, "warn others": `Warn others`, "the maintainer": `maintainer's other packages`,
	}
	for file, points := range map[string]map[string]string{
		stealer: {
			"what the file is": "^`setup.py` is a package's build script", "the source": `reads every environment variable: .*os.environ`,
			"it is encoded and sent": `(?s)urlencode.*sends it to`, "a fixed address": `ngrok.app/builds. is hard-coded`, "a tunnel hides": `temporary, and hides who`,
			"the trigger":    `while the package installs.*cmdclass replaces the command install.*calls register_build`,
			"no obfuscation": `obfuscated right, at 0, as nothing in it is hidden`, "what is at stake": `credentials and tokens.*data theft`,
		},
		framework: {
			"what the file is": "^`app.py` is a web framework's application class, `App`, with four lines added just after its imports",
			"the decoding":     `decodes base64`, "the address": `https://files.example.invalid/helper.exe`, "the download": `receives data from.*urlretrieve`,
			"where it goes, and that it is run": `starts .\$TEMP/helper.exe.: .subprocess.Popen`, "no validation": `without validation`, "the trigger": `when it is imported`,
			"the rest is honest": `other 259 lines are not flagged`, "a supply-chain attack": `supply-chain attack`, "base64 is no obfuscation": `encoded value .* is not obfuscation`,
			"what is at stake": `remote code execution.*take over the machine, steal data or install more malware`,
			"find the source":  `which release or account brought in`, "other dependencies": `audit your other dependencies`,
		},
	} {
		maps.Copy(points, both)
		for _, given := range []string{"", strings.Repeat(reports, 3)} {
			critique := reviewOf(t, file, given).Critiques[0].Review
			checkNothingIsRepeated(t, critique)
			for point, pattern := range points {
				if !regexp.MustCompile(pattern).MatchString(critique) {
					t.Errorf("%s: %s is not in:\n%s", file, point, critique)
				}
			}
			if quotes := strings.Count(critique, "dict(os.environ)") + strings.Count(critique, "Popen([_helper])"); quotes != 1 {
				t.Errorf("%s: the payload is quoted %d times", file, quotes)
			}
		}
	}
}
