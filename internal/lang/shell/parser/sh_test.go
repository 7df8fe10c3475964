package parser

import "testing"

var shCases = []lowering{
	{``, ``},
	{`c\u"r"'l' "a\"\b" $'\x41\102\n\u00e9\q'`, `(command _ "curl" "a\"\\b" "AB\né\\q")`},
	{`cat ~/.x "$A/b" ${B:-c} $1 __hole1__`, `(command _ "cat" (template (variable HOME) "/.x") (template (variable A) "/b") (or (variable B) "c") (variable 1) "__hole1__")`},
	{`a${IFS}b ${C:1:2} ${D%x} ${E[@]}`, `(command _ "a" "b" (slice (variable C) 1 3 _) (opaque (variable D)) (variable E))`},
	{"a $(b) `c; d` <(e) $(<f)", `(command _ "a" (command _ "b") (block (command _ "c") (command _ "d")) (call __pipe__ (command _ "e")) (read "f"))`},
	{`a | b |& c`, `(command (command (command _ "a") "b") "c")`},
	{`a | (b | c; d)`, `(block (command (command (command _ "a") "b") "c") (command _ "d"))`},
	{`a | while read x; do b; done`, `(loop (opaque (command (command _ "a") "read" "x")) (block (command _ "b")) _)`},
	{`a < f >> g 2>&1 2>/dev/null`, `(redirect:append (command (read "f") "a") "g")`},
	{`a >& /dev/tcp/192.0.2.1/1 0>&1`, `(redirect (command _ "a") "/dev/tcp/192.0.2.1/1")`},
	{`exec 5<>f; > g`, `(redirect (command _ "exec") "f") (redirect "" "g")`},
	{`a <f <g`, `(command (block (read "f") (read "g")) "a")`},
	{`a <<< $x`, `(command (variable x) "a")`},
	{"a <<E; b\n1 $x \\$\nE\n", `(command (template "1 " (variable x) " $\n") "a") (command _ "b")`},
	{"a <<-'E'\n\t$x\n\tE\n", `(command "$x\n" "a")`},
	{`a && b || c & d`, `(block (command _ "a") (if (opaque) (command _ "b") _) (if (opaque) (command _ "c") _)) (command _ "d")`},
	{`if a; then b; elif [[ $(c) ]]; then d; else e; fi`, `(if (opaque (command _ "a")) (block (command _ "b")) (if (opaque (opaque (command _ "c"))) (block (command _ "d")) (block (command _ "e"))))`},
	{`case $x in a) b;; *) c;; esac`, `(if (opaque (variable x)) (block (command _ "b")) (if (opaque) (block (command _ "c")) _))`},
	{`for x in a b; do c; done`, `(each x:global (list "a" "b") (block (command _ "c")))`},
	{`X=1; export Y=2; X+=3; export -p`, `(= X:global "1") (= Y:global "2") (= X:global (template (variable X) "3")) (command _ "export" "-p")`},
	{`a | X=1 b`, `(block (= X:global "1") (command (command _ "a") "b"))`},
	{`f() { a; }`, `(= f:global (function f (block (command _ "a"))))`},
	{`a $((1 + $(b)))`, `(command _ "a" (opaque (command _ "b")))`},
	{"a \xff\r\nb", `(command _ "a" "_") (command _ "b")`},
}

var brokenShCases = []lowering{
	{"a\n)\nb", `(command _ "a") (command _ "b")`},
	{"if a; then\nb $x | c\n", `(command _ "a") (command (command _ "b" (variable x)) "c")`},
	{"a \"b\nc d", `(command _ "a" "b") (command _ "c" "d")`},
	{`a (b).c('d') $e > f | g; h`, `(command (redirect (command _ "a" "(b).c('d')" (variable e)) "f") "g") (command _ "h")`},
	{"fi; a\nf() {\nb\n}", `(command _ "a") (= f:global (function f (block (command _ "b"))))`},
}

func TestParse(t *testing.T) { checkLowerings(t, Parse, shCases, false) }

func TestParseRecovers(t *testing.T) { checkLowerings(t, Parse, brokenShCases, true) }
