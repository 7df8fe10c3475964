package parser

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
	"unsafe"

	"github.com/customs/customs/internal/engine/ir"
)

type lowering struct{ source, want string }

var expressionCases = []lowering{
	{"os.system('id')", `(call (member system os) "id")`},
	{"f(a, *b, k=1, **c,)", `(call f a (spread b) (keyword k 1) (spread:keyed c))`},
	{"a + b * c - d", `(- (+ a (* b c)) d)`},
	{"-a ** -b ** c * d", `(* (negate (** a (negate (** b c)))) d)`},
	{"a | b ^ c & d << ~e // f @ g", `(| a (^ b (& c (<< d (@ (// (~ e) f) g)))))`},
	{"not a == b and c or d", `(or (and (not (== a b)) c) d)`},
	{"a is not b, a not in b, a <> b", `(list (!== a b) (not-in a b) (!= a b))`},
	{"a < b <= c", `(and (< a b) (<= b c))`},
	{"a < f() < c", `(and (< a (= <compared>:local (call f))) (< <compared> c))`},
	{"a if c else b if d else e", `(if c a (if d b e))`},
	{"await f() ** 2", `(** (await (call f)) 2)`},
	{"await = async = 1", `(= await:local (= async:local 1))`},
	{"a[i], a[:], a[i:j:k], a[::-1]", `(list (index a i) (slice a _ _ _) (slice a i j k) (slice a _ _ (negate 1)))`},
	{"a[1:2, ..., b], a[*b]", `(list (index a (list (opaque 1 2) (opaque) b)) (index a (list (spread b))))`},
	{"(), [], {}, (a), (a,), {a}", `(list (list) (list) (map) a (list a) (list a))`},
	{"{a: b, **c}", `(map (pair a b) (spread:keyed c))`},
	{"[x for x in a if x for y in b]", `(collect (each x:local a (if x (each y:local b (yield x)) _)))`},
	{"{k: v async for k, v in a}", `(collect:keyed (each (list k:local v:local) a (yield (list k v))))`},
	{"{**d for d in a}", `(collect:keyed (each d:local a (yield (spread (call (member items d))))))`},
	{"f(*x for x in a)", `(call f (collect (each x:local a (yield (spread x)))))`},
	{"[x for x in 1, 2]", `(collect (each x:local (list 1 2) (yield x)))`},
	{"[x for x in a if lambda: b if c]", `(collect (each x:local a (if (function (block (return b))) (if c (yield x) _) _)))`},
	{"(y := 1), [z := x for x in a]", `(list (= y:local 1) (collect (each x:local a (yield (= z x)))))`},
	{"lambda a, b=1: (yield)", `(function:generator (block (return (yield _))) (param a:local _) (param b:local 1))`},
	{"`a`", `(call repr a)`},
	{"None, True, False, 1j", `(list null true false (opaque))`},
	{"0, 0777, 0o17, 0xfe, 0b11, 10L, 1_000, 1.5e3, .5, 09.5", `(list 0 511 15 254 3 10 1000 1500 0.5 9.5)`},
	{"9007199254740993", `(opaque 9007199254740993)`},
	{"1if 0or 1else 0x1for 1..real", `(if (or 0 1) 1 (or 31 (member real 1)))`},
	{"ｅｘｅｃ(𝐚.ﬁ)", `(call exec (member fi a))`},

	{`'a' "b" '''c'''`, `"abc"`},
	{`"\xe9\101\u00e9\U0001F600\n\q\u12"`, `"éAé😀\n\\q\\u12"`},
	{`b"\xe9\u00e9" rb"\n"`, `b"\xe9\\u00e9\\n"`},
	{`b"\xe9" "a"`, `"éa"`},
	{`ur"\u0041\n\\u0041"`, `"A\\n\\\\u0041"`},
	{`"\N{latin small letter a}\N{LF}\N{CJK UNIFIED IDEOGRAPH-4E00}"`, `"a\n一"`},
	{"'''a\r\nb\rc\\\r\nd'''", `"a\nb\ncd"`},
	{`"a" f"b{c!r:>9}{{\N{DIGIT ONE}}}" "d"`, `(template "ab" c "{1}d")`},
	{`f"{a["k"]}{f"{b}"}"`, `(template (index a "k") (template b))`},
	{`f"{a:{w()}.{p}}{b:=5}{c:#x}{d:'^3}"`, `(template (block (call w) p a) b c d)`},
	{`f"{a = }{b!=c}"`, `(template "a = " a (!= b c))`},
	{"rt'\\{a # note\n}'", `(template "\\" a)`},
}

var statementCases = []lowering{
	{"a = b.c = d[0], *e = v", `(= a:local (= (member c b) (= (list (index d 0) (spread e:local)) v)))`},
	{"a += 1; b >>= 2;", `(+= a:local 1) (>>= b:local 2)`},
	{"a: int; b: f() = 1; g().c: int", `(call f) (= b:local 1) (member c (call g))`},
	{"del a, (b.c, d[0])", `(delete a) (delete (member c b)) (delete (index d 0))`},
	{"assert c, m; pass", `(opaque c m)`},
	{"raise; raise A; raise A from b; raise A, b", `(throw _) (throw A) (throw (opaque A b)) (throw (opaque A b))`},
	{"import a.b.c, a . b as x", `(= a:local (import:outermost a.b.c)) (= x:local (import a.b))`},
	{"from ..m import (y as z,)", `(= z:local (member y (import ..m)))`},
	{"from ... import y; lazy from m import *", `(= y:local (member y (import ...))) (import:star m)`},
	{"print 'a', b,", `(call print "a" b)`},
	{"print >>f, x", `(call print x (keyword file f))`},
	{"print [x for x in a]; print[0]", `(call print (collect (each x:local a (yield x)))) (index print 0)`},
	{"exec'a' + b in g, l", `(call exec (+ "a" b) g l)`},
	{"type A[T: f()] = list[T]; type(a)", `(call f) (= A:local (opaque)) (call type a)`},
	{"if a: b; c\nelif d: e\nelse: f", `(if a (block b c) (if d (block e) (block f)))`},
	{"if a:\n if b: c\nelse: d", `(if a (block (if b (block c) _)) (block d))`},
	{"while a: break\nelse: b", `(loop a (block (break)) _) (if (opaque) (block b) _)`},
	{"async for a, b in c, d: continue", `(each (list a:local b:local) (list c d) (block (continue)))`},
	{"with a as b, c: d", `(block (= b:local (enter a)) (enter c) d)`},
	{"with (a as b, c,): d", `(block (= b:local (enter a)) (enter c) d)`},
	{"with (a).b as c: d", `(block (= c:local (enter (member b a))) d)`},
	{"try: a\nexcept* E as e: b\nelse: c\nfinally: d", `(try (block a c) (block d) (catch e:local (block b)))`},
	{"try: a\nexcept A, e: b\nexcept A, B: c", `(try (block a) _ (catch e:local (block b)) (catch _ (block c)))`},
	{"try: a\nexcept f(): b", `(try (block a) _ (catch _ (block (opaque (call f)) b)))`},
	{"def f(a, /, *r, k=1, **w): pass", `(= f:local (function f (block) (param a:local _) (param:rest r:local _) (param:keyword-only k:local 1) (param:keyed:rest w:local _)))`},
	{"def f((a, b)): yield from a", `(= f:local (function:generator f (block (yield (spread a))) (param (list a:local b:local) _)))`},
	{"@d\n@e()\nasync def f[T](a: g()) -> h(): return", `(call g) (call h) (= f:local (call d (call (call e) (function:async f (block (return _)) (param a:local _)))))`},
	{"def f():\n global a\n nonlocal b\n a = b = c = 1\na = 2", `(= f:local (function f (block (= a:global (= b (= c:local 1)))))) (= a:local 2)`},
	{"class C(B, metaclass=M): 'doc'", `(= C:local (class C (block "doc") B (keyword metaclass M)))`},
	{"match a:\n case {'k': P(x=b)} if g: c\n case m.N | _: d", `(= <match>:local a) (if (opaque "k" P (= b:local (opaque <match>)) g) (block c) (if (opaque (member N m)) (block d) _))`},
	{"match (a); match[a]: int = 1", `(call match a) (= (index match a) 1)`},
	{"if a:\r\tb\r        c\r\fd", `(if a (block b c) _) d`},
	{"if a:\n  \\\n b\n  c \\\n + d\n# note\n  e", `(if a (block b (+ c d) e) _)`},
	{"  a\n  b", `a b`},
}

var encodingCases = []lowering{
	{"\xef\xbb\xbff()", `(call f)`},
	{"\xff\xfef\x00(\x00)\x00", `(call f)`},
	{"# \xff\nｆ('\xe9')", `(call f "é")`},
	{"# coding: utf-7\n#+AAo-f(1 +- 2)", `(call f (+ 1 2))`},
	{"#!/bin/python\n# -*- coding: Unicode_Escape -*-\n#\\x0af()", `(call f)`},
	{"\r\n# coding=raw-unicode-escape\n#\\u000af('\\n')", `(call f "\n")`},
	{"a\n# coding: utf-7\n#+AAo-f()", `a`},
	{"# coding: rot13\ncevag 'abc', h'abc'", `(call print "abc" "nop")`},
	{"# coding: latin-1\n'\xc3\xa9'", `"Ã©"`},
	{"# coding: cp1251\n'\xe0'", `"а"`},
	{"# coding: sjis\n'\x95\\';f()#'", `"表" (call f)`},
}

var recoveryCases = []lowering{
	{"a b()\nc()", `a (call b) (call c)`},
	{"$ f() ? g()", `(call f) (call g)`},
	{"f(a,\nx = g()\nimport os", `(call f a) (= x:local (call g)) (= os:local (import:outermost os))`},
	{"x = [\nf()", `(= x:local (list (opaque))) (call f)`},
	{"x = 'a\nf()", `(= x:local (opaque)) a (call f)`},
	{"'''\nf()", `(call f)`},
	{"f'{a b}'\ng()", `(template a) b (call g)`},
	{"f'a\ng()", `(template "a") a (call g)`},
	{"def f(a b):\n g()\nh()", `(= f:local (function f (block b (call g)) (param a:local _))) (call h)`},
	{"if f(:\n g()\nh()", `(if (call f (opaque)) (block (call g)) _) (call h)`},
	{"if a:\n    b\n  c\nd\n e", `(if a (block b c) _) d e`},
	{"if a:\nb", `(if a (block) _) b`},
	{"else: f()", `(call f)`},
	{"@f()\ng()", `(call f) (call g)`},
	{"f() = g()", `(= (index (opaque (call f)) (opaque)) (call g))`},
}

func statements(tree *ir.Tree) string {
	return strings.TrimPrefix(strings.TrimSuffix(tree.Root.String(), ")"), "(block ")
}

func TestLowering(t *testing.T) {
	for _, cases := range [][]lowering{expressionCases, statementCases, encodingCases} {
		for _, c := range cases {
			tree := Parse(c.source)
			if got := statements(tree); got != c.want || len(tree.Errors) > 0 || tree.Unread != "" {
				t.Errorf("%q\n got %s\nwant %s\nerrors %v %s", c.source, got, c.want, tree.Errors, tree.Unread)
			}
		}
	}
}

func TestRecovery(t *testing.T) {
	for _, c := range recoveryCases {
		tree := Parse(c.source)
		if got := statements(tree); got != c.want || len(tree.Errors) == 0 {
			t.Errorf("%q\n got %s\nwant %s\nerrors %v", c.source, got, c.want, tree.Errors)
		}
	}
}

func TestKeywordsHaveSlotsOfTheirOwn(t *testing.T) {
	for word, want := range keywords {
		if wordKind(word) != want {
			t.Errorf("%q collides with another keyword", word)
		}
	}
}

func TestParseTextIgnoresCodingLine(t *testing.T) {
	if got := statements(ParseText("# coding: rot13\nf()")); got != "(call f)" {
		t.Errorf("got %s", got)
	}
}

func TestUnsupportedEncodingIsUnread(t *testing.T) {
	if Parse("# coding: punycode\n#-").Unread == "" {
		t.Error("source that could not be decoded counts as read")
	}
}

func TestSpans(t *testing.T) {
	tree := Parse("\ufeff'doc' # one\n(a).b(c, k='v') # two\n")
	var texts []string
	quote := func(span ir.Span) { texts = append(texts, tree.Source[span.Start:span.End]) }
	ir.Walk(tree.Root.Kids[1], func(n *ir.Node) bool { quote(n.Span); return true })
	for _, span := range tree.Comments {
		quote(span)
	}
	if got, want := strings.Join(texts, "|"), "(a).b(c, k='v')|(a).b|a|c|k='v'|'v'|'doc'|# one|# two"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPlainStringIsNotCopied(t *testing.T) {
	tree := Parse("'text'")
	if unsafe.StringData(tree.Root.Kids[0].Text) != unsafe.StringData(tree.Source[1:]) {
		t.Error("the value is a copy of the source")
	}
}

func callsMarker(tree *ir.Tree) (found bool) {
	ir.Walk(tree.Root, func(n *ir.Node) bool {
		found = found || n.Op == ir.Call && n.Kids[0].Text == "marker"
		return !found
	})
	return found
}

// The repeats are long enough that quadratic work would not finish.
func TestRepetitionHidesNothing(t *testing.T) {
	const repeats = 100_000
	for unit, wantUnread := range map[string]bool{
		"(": true, "[\n": true, "-": true, "a**": true, "lambda:": true, "lambda a=": true, "f'{": true,
		"f'{a:{": true, "a if b else ": true, "if a:": true, "await ": true, "with (": true, `\'`: true,
		"a+": false, "a.": false, "a=": false, "a<": false, ")": false, "'a' ": false, "#\r": false,
		"f(a,\n": true, "f(a,\nb c\n": false, "'\n": false, "@a\n": false, "match a:\n": false,
	} {
		tree := Parse(strings.Repeat(unit, repeats) + "a\nmarker()\n")
		if !callsMarker(tree) || tree.Unread != "" && !wantUnread {
			t.Errorf("%q: marker found: %t, unread: %q", unit, callsMarker(tree), tree.Unread)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) *ir.Tree {
		return Parse(strings.Repeat("[", depth) + "marker()" + strings.Repeat("]", depth))
	}
	if tree := nested(ir.MaxDepth - 1); tree.Unread != "" || len(tree.Errors) > 0 {
		t.Errorf("at the limit: unread %q, errors %v", tree.Unread, tree.Errors)
	}
	if tree := nested(ir.MaxDepth); tree.Unread == "" || !callsMarker(tree) {
		t.Errorf("past the limit: unread %q, marker found: %t", tree.Unread, callsMarker(tree))
	}
	chain := Parse("if a: b\n" + strings.Repeat("elif a: b\n", 2*ir.MaxDepth))
	if chain.Unread != "" || len(chain.Errors) > 0 {
		t.Errorf("elif chain: unread %q, errors %v", chain.Unread, chain.Errors)
	}
}

// layouts gives the kids of each Op: n is required, ? may be nil, and * is any
// number of required kids.
var layouts = map[ir.Op]string{
	ir.Opaque: "*", ir.Template: "*", ir.List: "*", ir.Map: "*", ir.Block: "*", ir.Pair: "nn", ir.Spread: "n",
	ir.Member: "n", ir.Index: "nn", ir.Slice: "n???", ir.Call: "n*", ir.Keyword: "n", ir.Unary: "n",
	ir.Binary: "nn", ir.Logical: "nn", ir.Assign: "nn", ir.Function: "n*", ir.Param: "n?", ir.Class: "n*",
	ir.Collect: "n", ir.Yield: "?", ir.If: "nn?", ir.Loop: "nn?", ir.ForEach: "nnn", ir.Return: "?",
	ir.Throw: "?", ir.Try: "n?*", ir.Catch: "?n",
}

func checkNode(tree *ir.Tree, n *ir.Node) error {
	if n.Span.Start > n.Span.End || int(n.Span.End) > len(tree.Source) {
		return fmt.Errorf("span %v", n.Span)
	}
	if n.Op == ir.String && !utf8.ValidString(n.Text) {
		return fmt.Errorf("text %q", n.Text)
	}
	fixed, open := strings.CutSuffix(layouts[n.Op], "*")
	if len(n.Kids) < len(fixed) || len(n.Kids) > len(fixed) && !open {
		return fmt.Errorf("%d kids", len(n.Kids))
	}
	for i, kid := range n.Kids {
		optional := i < len(fixed) && fixed[i] == '?'
		if kid == nil && !optional || n.Op == ir.Function && i > 0 && kid.Op != ir.Param {
			return fmt.Errorf("kid %d", i)
		}
	}
	return nil
}

func FuzzParse(f *testing.F) {
	for _, cases := range [][]lowering{expressionCases, statementCases, encodingCases, recoveryCases} {
		for _, c := range cases {
			f.Add(c.source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		tree := Parse(source)
		ir.Walk(tree.Root, func(n *ir.Node) bool {
			if err := checkNode(tree, n); err != nil {
				t.Fatalf("bad %v in %s", err, n)
			}
			return true
		})
		for i := 1; i < len(tree.Comments); i++ {
			if tree.Comments[i].Start <= tree.Comments[i-1].Start {
				t.Fatalf("comments are out of order: %v", tree.Comments)
			}
		}
		// Only a string can take in the lines after it.
		if !strings.ContainsAny(source, `'"`) && !callsMarker(ParseText(source+"\n\nmarker()\n")) {
			t.Fatal("a later call was lost")
		}
	})
}
