package parser

import "testing"

var batchCases = []lowering{
	{``, ``},
	{`@c^u"r"l C:\a\b "c d\" "" __hole1__`, `(command _ "curl" "C:\\a\\b" "c d\\" "" "__hole1__")`},
	{`a %temp%\b !c! %1 %~dp0d 100%%`, `(command _ "a" (template (variable TEMP) "\\b") (variable C) (variable 1) (template (variable 0dir) "d") "100%")`},
	{`a http://b.invalid/c%20d%20e hi!`, `(command _ "a" "http://b.invalid/c%20d%20e" "hi!")`},
	{`%a:~1,2%%b:~-1% %c:d=e%`, `(command _ (template (slice (variable A) 1 3 _) (slice (variable B) -1 _ _)) (call (member replace (variable C)) "d" "e"))`},
	{`a "b \"c d\" | e" (f).g('h')`, `(command _ "a" "b \"c d\" | e" "(f).g('h')")`},
	{`a | b && c & d`, `(block (command (command _ "a") "b") (if (opaque) (command _ "c") _)) (command _ "d")`},
	{`a<b>>c 2>&1 >NUL`, `(redirect:append (command (read "b") "a") "c")`},
	{"(a\r\nb) > c", `(redirect (block (command _ "a") (command _ "b")) "c")`},
	{`set x=a b&set "y=%x% & c" & set z="d"`, `(= X:global "a b") (= Y:global (template (variable X) " & c")) (= Z:global "d")`},
	{"set /p x=<a\nset > b", `(= X:global (opaque "" (read "a"))) (redirect (command _ "set") "b")`},
	{`if not exist a (b) else (c)`, `(if (opaque "a") (block (command _ "b")) (block (command _ "c")))`},
	{`if /i "%a%"=="b" c & d`, `(if (opaque (variable A) "b") (block (command _ "c") (command _ "d")) _)`},
	{`for %%i in (a,b) do c %%~fi`, `(each I:global (list "a" "b") (block (command _ "c" (variable I))))`},
	{`for /f "tokens=*" %i in ('a ^| b') do c %i`, `(each I:global (list (command (command _ "a") "b")) (block (command _ "c" (variable I))))`},
	{"rem a & b\r\n:c\r\nd ^\r\ne", `(command _ "d" "e")`},
	{"\xff\xfe&a", `(command _ "a")`},
	{"\xff\xfea\x00 \x00b\x00", `(command _ "a" "b")`},
}

var brokenBatchCases = []lowering{
	{"(a\nb", `(block (command _ "a") (command _ "b"))`},
	{"for\na", `(each _:global (list) (block)) (command _ "a")`},
}

func TestParseBatch(t *testing.T) { checkLowerings(t, ParseBatch, batchCases, false) }

func TestParseBatchRecovers(t *testing.T) { checkLowerings(t, ParseBatch, brokenBatchCases, true) }
