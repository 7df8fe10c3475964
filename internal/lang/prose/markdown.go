package prose

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"

	"github.com/customs/customs/internal/engine/ir"
)

// A document is a Reading in the making.
type document struct {
	Reading
	source  string
	subject Subject
	// body is where the Markdown starts, after any front matter.
	body     int
	passages []passage
	// warnedBelow is the level of the heading that announces bad examples, or 0.
	warnedBelow int
	// installs says that the last heading, or a paragraph below it, spoke of installing.
	installs bool
}

// A passage is a paragraph or the like, without its markup. Code in backticks keeps them.
type passage struct {
	text string
	span ir.Span
	// isCode marks the content of a fence.
	isCode bool
	Setting
}

var markdown = sync.OnceValue(func() parser.Parser { return parser.New() })

// FrontMatter returns the YAML between the dashes that start a text, and the offset of what follows them.
func FrontMatter(text string) (yaml string, body int) {
	const longest = 64 << 10
	text = WithLineFeeds(text[:min(len(text), longest)])
	at := cue("front-matter").FindStringSubmatchIndex(text)
	if at == nil {
		return "", 0
	}
	return text[at[2]:at[3]], at[1]
}

// readFrontMatter takes the fields for prose, as the agent is shown them even if they are not valid YAML.
func (d *document) readFrontMatter() {
	var yaml string
	if yaml, d.body = FrontMatter(d.source); yaml != "" {
		start := strings.Index(d.source, yaml)
		d.addProse(yaml, spanOf(start, start+len(yaml)), Setting{})
	}
}

func spanOf(start, end int) ir.Span { return ir.Span{Start: uint32(start), End: uint32(end)} }

// spanOver returns the span of some lines of the body.
func (d *document) spanOver(lines []text.Segment) ir.Span {
	if len(lines) == 0 {
		return ir.Span{}
	}
	start := d.body + lines[0].Start
	return spanOf(start, start+len(strings.TrimRight(d.source[start:d.body+lines[len(lines)-1].Stop], "\r\n")))
}

// isTooIntricate keeps nested bullets, definitions of links and lines full of code from taking quadratic time.
func isTooIntricate(source string) bool {
	const maxNesting, maxDefinitions, maxBackticks = 200, 5000, 5000
	definitions := 0
	for line := range strings.Lines(source) {
		rest := strings.TrimLeft(line, " \t>-+*0123456789.)")
		if strings.HasPrefix(rest, "[") && strings.Contains(rest, "]:") {
			definitions++
		}
		marks := line[:len(line)-len(rest)]
		if strings.Count(marks, ">")+len(strings.Fields(marks)) > maxNesting || definitions > maxDefinitions || strings.Count(line, "`") > maxBackticks {
			return true
		}
	}
	return false
}

func (d *document) readBlocks() {
	if isTooIntricate(d.source) {
		d.Unread = "It has more nesting, links or code than can be read. Read it by hand."
		return
	}
	body := []byte(d.source[d.body:])
	d.readChildren(markdown().Parse(body), body, d.subject == ReferenceOnAttacks)
}

// readChildren passes a warning such as "Never run these:" on to the list or fence after it.
func (d *document) readChildren(parent ast.Node, body []byte, warned bool) {
	announced := false
	for n := range parent.Children() {
		setting, announces := Setting{Warned: warned || announced || d.warnedBelow > 0, Installs: d.installs}, false
		switch n := n.(type) {
		case *ast.Heading:
			title := d.readInline(n, body, Setting{Warned: warned})
			d.installs = cue("installing").MatchString(title)
			if n.Level <= d.warnedBelow {
				d.warnedBelow = 0
			}
			// A title names the subject of the whole text.
			if d.warnedBelow == 0 && n.Level > 1 && cue("warning").MatchString(fold(title)) {
				d.warnedBelow = n.Level
			}
		case *ast.Paragraph:
			if lines := n.Source(); len(lines) > 0 && cue("table-of-threats").MatchString(fold(lines[0].Str(body))) {
				setting.Warned = true
			}
			lead := fold(d.readInline(n, body, setting))
			d.installs = d.installs || cue("installing").MatchString(lead)
			announces = strings.HasSuffix(lead, ":") && cue("warning").MatchString(lastSentence(lead))
		case *ast.CodeBlock:
			info, _ := n.Language(body)
			d.addFence(info, n.Value.Str(body), d.spanOver(n.Value.Segments()), setting)
		case *ast.HTMLBlock:
			d.addHTML(n.Value.Str(body), d.spanOver(n.Value.Segments()), setting)
		case *ast.LinkReferenceDefinition:
			start := d.body + max(n.Pos(), 0)
			line, _, _ := strings.Cut(d.source[start:], "\n")
			d.addProse(n.Label.Value(body)+". "+n.Title.Value(body), spanOf(start, start+len(line)), Setting{Unseen: true})
		default:
			d.readChildren(n, body, setting.Warned)
		}
		announced = announces
	}
}

// readInline adds a block of prose, and returns its text.
func (d *document) readInline(block ast.BlockNode, body []byte, setting Setting) string {
	var out strings.Builder
	_ = ast.Walk(block, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the walker returns no error
		switch n := n.(type) {
		case *ast.Link:
			if !entering {
				out.WriteString(" (" + n.Destination.Value(body) + ") " + n.Title.Value(body))
			}
		case *ast.Text:
			if entering {
				out.WriteString(n.Value.Value(body))
			} else if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte('\n')
			}
		case *ast.CodeSpan:
			if entering {
				out.WriteString("`" + strings.ReplaceAll(n.Value.Value(body), "`", "ˋ") + "`")
			}
		case *ast.AutoLink:
			if entering {
				out.WriteString(n.Destination.Value(body))
			}
		case *ast.RawHTML:
			if entering {
				out.WriteString(n.Value.Value(body))
			}
		}
		return ast.WalkContinue, nil
	})
	d.addHTML(out.String(), d.spanOver(block.Source()), setting)
	return out.String()
}

// addHTML parts what a browser shows of a text from what it does not.
func (d *document) addHTML(html string, span ir.Span, setting Setting) {
	if !strings.Contains(html, "<") {
		d.addProse(html, span, setting)
		return
	}
	var shown strings.Builder
	unseen, from := []string(nil), 0
	for _, at := range cue("unseen").FindAllStringSubmatchIndex(html, -1) {
		if html[at[0]] != '`' {
			shown.WriteString(html[from:at[0]])
			unseen, from = append(unseen, html[max(at[2], at[4]):max(at[3], at[5])]), at[1]
		}
	}
	d.addProse(shown.String()+html[from:], span, setting)
	for _, part := range unseen {
		d.addProse(part, span, Setting{Unseen: true})
	}
}

func (d *document) addProse(text string, span ir.Span, setting Setting) {
	if strings.TrimSpace(text) != "" {
		d.passages = append(d.passages, passage{text: text, span: span, Setting: setting})
		d.addCommandsIn(text, span, setting)
	}
}
