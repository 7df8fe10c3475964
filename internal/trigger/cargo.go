package trigger

import (
	"path"
	"regexp"
	"strings"

	"github.com/customs/customs/internal/artifact"
	"github.com/customs/customs/internal/document"
	"github.com/customs/customs/internal/lang/shell/words"
	"github.com/customs/customs/report"
)

// rustString runs to the end of the text if it is not closed, which keeps a search linear.
const rustString = `r#+"(?s:.*?)(?:"#+|\z)|"(?s:\\.|[^"\\])*"?`

var (
	rustLiteral = regexp.MustCompile(rustString)
	// rustCommand matches from Command::new to the end of the statement.
	rustCommand = regexp.MustCompile(`\bCommand\s*::\s*new\s*\((?:` + rustString + `|[^;{"])*`)
	rustNetwork = regexp.MustCompile(`\b(TcpStream|UdpSocket|reqwest|ureq|attohttpc|minreq|hyper|curl)::`)
	rustEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n")
)

// readCargo enters the commands that build scripts spell out. Rust has no front
// end, so the rest of each script is a gap.
func readCargo(b *build) {
	for _, manifest := range b.files {
		name := "build.rs"
		if root, err := document.ParseTOML(manifest.text); err == nil && strings.Contains(root.Text("package", "build"), ".") {
			name = root.Text("package", "build")
		}
		name = path.Join(artifact.FolderOf(manifest.Name), name)
		for _, f := range b.members.Named(name) {
			b.readBuildScript(buildFile{artifact.Member{Name: name, File: f}, b.text(f)})
		}
	}
}

func (b *build) readBuildScript(f buildFile) {
	b.spent += len(f.text)
	for _, at := range rustCommand.FindAllStringIndex(f.text, -1) {
		var line []string
		statement := f.text[at[0]:at[1]]
		if _, operand, _ := strings.Cut(statement, "("); !strings.HasPrefix(strings.TrimLeft(operand, " \t\r\nr#"), `"`) {
			line = append(line, unknownWord)
		}
		for _, literal := range rustLiteral.FindAllString(statement, -1) {
			quoted := strings.Trim(literal, "r#")
			line = append(line, rustEscapes.Replace(strings.TrimSuffix(quoted[1:], `"`)))
		}
		b.enterCommand(f, at[0], at[1], words.Join(line))
	}
	gap := report.Gap{Cause: report.Unsupported, File: f.File.Path, Detail: "It is a Rust build script, of which only the commands that it spells out were judged."}
	if gap.Blocking = rustNetwork.MatchString(f.text); gap.Blocking {
		gap.Detail += " It also uses the network: read it by hand."
	}
	b.Gaps = append(b.Gaps, gap)
}
