package parser

import (
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/ir"
)

// A lowering is source and its statements as Node.String prints them.
type lowering struct{ source, want string }

type parser func(string) *ir.Tree

func checkLowerings(t *testing.T, parse parser, cases []lowering, wantErrors bool) {
	t.Helper()
	for _, c := range cases {
		tree := parse(c.source)
		checkShape(t, tree)
		if got := tree.Root.String(); got != strings.TrimSpace("(block "+c.want)+")" {
			t.Errorf("%q\n got %s\nwant (block %s)", c.source, got, c.want)
		}
		if (len(tree.Errors) > 0) != wantErrors || tree.Unread != "" {
			t.Errorf("%q: errors %v, unread %q", c.source, tree.Errors, tree.Unread)
		}
	}
}

// checkShape checks what the interpreter relies on without looking.
func checkShape(t *testing.T, tree *ir.Tree) {
	t.Helper()
	kidCounts := map[ir.Op]int{
		ir.If: 3, ir.Loop: 3, ir.ForEach: 3, ir.Assign: 2, ir.Redirect: 2, ir.ReadFile: 1, ir.Member: 1,
		ir.Index: 2, ir.Slice: 4, ir.Pair: 2, ir.Param: 2, ir.Binary: 2, ir.Logical: 2,
	}
	optional := map[ir.Op][]int{ir.If: {2}, ir.Loop: {2}, ir.Command: {0}, ir.Slice: {2, 3}, ir.Param: {1}}
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		if n.Span.Start > n.Span.End || int(n.Span.End) > len(tree.Source) {
			t.Fatalf("%.80q: op %d has span %v", tree.Source, n.Op, n.Span)
		}
		if count, fixed := kidCounts[n.Op]; fixed && len(n.Kids) != count || n.Op == ir.Command && len(n.Kids) < 2 {
			t.Fatalf("%.80q: op %d has %d kids", tree.Source, n.Op, len(n.Kids))
		}
		for i, kid := range n.Kids {
			if kid == nil && !slices.Contains(optional[n.Op], i) {
				t.Fatalf("%.80q: op %d lacks kid %d", tree.Source, n.Op, i)
			}
		}
		return true
	})
}

func fuzz(f *testing.F, parse parser, tables ...[]lowering) {
	for _, c := range slices.Concat(tables...) {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) { checkShape(t, parse(source)) })
}

func FuzzParse(f *testing.F) { fuzz(f, Parse, shCases, brokenShCases) }
func FuzzParsePowerShell(f *testing.F) {
	fuzz(f, ParsePowerShell, powerShellCases, brokenPowerShellCases)
}
func FuzzParseBatch(f *testing.F) { fuzz(f, ParseBatch, batchCases, brokenBatchCases) }

func TestDeepNestingIsUnread(t *testing.T) {
	for _, c := range []struct {
		parse   parser
		openers []string
	}{
		{Parse, []string{"( ", "$(", "{ ", "${a:-", "if ", "\"$("}},
		{ParsePowerShell, []string{"(", "{", "\"$(", "!", "$a=", "@{a=", "$a[", "$a.b(", "[int]"}},
		{ParseBatch, []string{"(", "if a==b ", "for /f %a in ('"}},
	} {
		for _, opener := range c.openers {
			tree := c.parse(strings.Repeat(opener, 10*ir.MaxDepth))
			if checkShape(t, tree); tree.Unread == "" {
				t.Errorf("%s: nesting of %q is not reported", tree.Language, opener)
			}
		}
	}
}

func TestLongChainsAreRead(t *testing.T) {
	for _, parse := range []parser{Parse, ParsePowerShell, ParseBatch} {
		for _, link := range []string{"a | ", "a && ", "a\n", "if a\n"} {
			tree := parse(strings.Repeat(link, ir.MaxDepth+1) + "\n\nlast")
			found := false
			ir.Walk(tree.Root, func(n *ir.Node) bool {
				found = found || n.Text == "last"
				return true
			})
			if !found {
				t.Errorf("%s: the command after many %q is lost", tree.Language, link)
			}
		}
	}
}

func TestSpansAndComments(t *testing.T) {
	for _, tree := range []*ir.Tree{
		Parse("\ufeff# né\n)\nrun it\n# end"),
		ParsePowerShell("\ufeff# né\r\nif (1) {}\r\nrun it\r\n# end"),
		ParseBatch("\ufeff:: né\r\n@run it\r\nrem end"),
	} {
		text := func(s ir.Span) string { return tree.Source[s.Start:s.End] }
		if got := text(tree.Root.Kids[len(tree.Root.Kids)-1].Span); got != "run it" {
			t.Errorf("%s: the command spans %q", tree.Language, got)
		}
		if n := len(tree.Comments); n != 2 || !strings.HasSuffix(text(tree.Comments[0]), " né") {
			t.Errorf("%s: comments at %v", tree.Language, tree.Comments)
		}
	}
}
