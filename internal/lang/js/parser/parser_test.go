package parser

import (
	"slices"
	"strings"
	"testing"

	"github.com/customs/customs/internal/engine/ir"
)

func TestLowering(t *testing.T) {
	for name, cases := range map[string][]lowering{"a.js": scriptCases, "b.js": ambiguousCases, "a.ts": typedCases} {
		for _, c := range cases {
			tree := Parse(c.source, name)
			checkShape(t, tree)
			got := strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(tree.Root.String(), "(block"), ")"))
			if got != c.want || len(tree.Errors) > 0 {
				t.Errorf("%s\ngot  %s %v\nwant %s", c.source, got, tree.Errors, c.want)
			}
		}
	}
}

func calls(tree *ir.Tree, name string) (found bool) {
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		found = found || n.Op == ir.Call && n.Kids[0].Text == name
		return !found
	})
	return found
}

var brokenSources = []string{
	"a(", "a)", "}", "]", "{", "'a", "`a", "`${a", "/* a", "x = /a", "<a>", "<a b='", "a.", "a b c", "\\", "#", "\x00\xff",
	"class", "class A { b( }", "function (", "if (", "for (a b)", "var 1", "({a b})", "case 1:", "import {", "export",
	"switch (a) { b }", "a ? b", "1 = 2", "@", "new", "() =>", "else", "try",
}

func TestLosesNoCallAroundAnError(t *testing.T) {
	for _, broken := range brokenSources {
		for _, name := range []string{"a.js", "a.ts"} {
			tree := Parse("before();\n"+broken+";\nafter()", name)
			checkShape(t, tree)
			if !calls(tree, "before") || !calls(tree, "after") || len(tree.Errors) == 0 {
				t.Errorf("%s: %q gives %s %v", name, broken, tree.Root, tree.Errors)
			}
		}
	}
}

func TestDeepNestingIsReported(t *testing.T) {
	const depth = 3 * ir.MaxDepth
	for _, pair := range [][2]string{
		{"(", ")"}, {"[", "]"}, {"{", "}"}, {"({a:", "})"}, {"!", ""}, {"a=", ""}, {"a=>", ""}, {"new ", ""}, {"a**", ""},
		{"`${", "}`"}, {"if(a)", ""}, {"function f(){", "}"}, {"class A extends ", "{}"}, {"a?", ":b"}, {"x:for(;;)", ""},
	} {
		for _, name := range []string{"a.js", "a.ts"} {
			tree := Parse(strings.Repeat(pair[0], depth)+"a"+strings.Repeat(pair[1], depth)+";\nafter()", name)
			if tree.Unread == "" || !calls(tree, "after") {
				t.Errorf("%s: %q: unread %q, later call found: %t", name, pair[0], tree.Unread, calls(tree, "after"))
			}
		}
	}
}

func TestLongChainsAreRead(t *testing.T) {
	for _, link := range []string{"if(a)b;else ", "a,", "a+", "a.b().", "a?b:", "a||", "a:"} {
		tree := Parse(strings.Repeat(link, 3*ir.MaxDepth)+"after()", "a.js")
		if tree.Unread != "" || len(tree.Errors) > 0 || !calls(tree, "after") {
			t.Errorf("%q: unread %q, errors %v", link, tree.Unread, tree.Errors)
		}
	}
}

// Each of these takes quadratic time or worse unless rereading is bounded.
func TestGuessingIsBounded(t *testing.T) {
	for _, unit := range []string{"a<", "a?(b):c=>", "<a>", "<a>{", `'\`, "/* ", "=/[", "`${", "async<", "<T>(", "x as ", "let a:(", "@(", "@"} {
		for _, name := range []string{"a.js", "a.ts"} {
			tree := Parse(strings.Repeat(unit, 20_000)+"\n;after()", name)
			if !calls(tree, "after") && tree.Unread == "" {
				t.Errorf("%s: %q hides a call in silence", name, unit)
			}
		}
	}
}

func TestSpans(t *testing.T) {
	tree := Parse("/*a*/ x = (async function f ( ) { } ) //b\nclass A { static get c() {} }; (d) => e . f(g) ;", "")
	var got []string
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		if n.Op == ir.Function || n.Op == ir.Call {
			got = append(got, tree.Source[n.Span.Start:n.Span.End])
		}
		return true
	})
	for _, comment := range tree.Comments {
		got = append(got, tree.Source[comment.Start:comment.End])
	}
	if want := []string{"async function f ( ) { }", "get c() {}", "(d) => e . f(g)", "e . f(g)", "/*a*/", "//b"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestEncodings(t *testing.T) {
	for _, source := range []string{"\xff\xfef\x00(\x00)\x00", "\xfe\xff\x00f\x00(\x00)", "f('\xe9') // \xff", "/*\x00*/f()"} {
		if tree := Parse(source, "a.js"); !calls(tree, "f") || len(tree.Errors) > 0 {
			t.Errorf("%q gives %s %v", source, tree.Root, tree.Errors)
		}
	}
}

// layouts spells the kids of each Op that has a fixed number: ? may be nil and ! may not.
var layouts = map[ir.Op]string{
	ir.Pair: "!!", ir.Spread: "!", ir.Member: "!", ir.Index: "!!", ir.Unary: "!", ir.Binary: "!!", ir.Logical: "!!",
	ir.Assign: "!!", ir.Default: "!!", ir.Param: "!?", ir.Yield: "?", ir.If: "!??", ir.Loop: "?!?", ir.ForEach: "!!!",
	ir.Case: "?!", ir.Labeled: "!", ir.Return: "?", ir.Throw: "?", ir.Catch: "?!",
}

// checkShape checks what the interpreter relies on.
func checkShape(t *testing.T, tree *ir.Tree) {
	t.Helper()
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		layout, fixed := layouts[n.Op]
		if n.Span.Start > n.Span.End || int(n.Span.End) > len(tree.Source) || fixed && len(n.Kids) != len(layout) {
			t.Fatalf("%q: malformed %s at %v", tree.Source, n, n.Span)
		}
		for i, kid := range n.Kids {
			if optional := fixed && layout[i] == '?' || n.Op == ir.Try && i == 1; kid == nil && !optional {
				t.Fatalf("%q: %s lacks kid %d", tree.Source, n, i)
			}
		}
		return true
	})
}

func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(scriptCases, typedCases) {
		f.Add(c.source)
	}
	for _, source := range brokenSources {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		checkShape(t, Parse(source, "a.js"))
		checkShape(t, Parse(source, "a.ts"))
		checkShape(t, ParseValue(source))
	})
}
