package parser

type lowering struct{ source, want string }

var scriptCases = []lowering{
	// Literals.
	{`[0x1F, 0b11, 0o17, 017, 089.5, 1_000, .5e1, 1., 10n, 010.a]`, `(list 31 3 15 15 89.5 1000 5 1 10 (member a 8))`},
	{`"a\x41\u0042\u{43}\103\0\n\q\400"`, `"aABCC\x00\nq 0"`},
	{`'\ud83d\ude00\ud83d' + "a\` + "\r\n" + `b"`, `(+ "😀�" "ab")`},
	{"`a${b}${`c`}\\``", "(template \"a\" b (template \"c\") \"`\")"},
	{"t`a${b}`", `(call t (list "a" "") b)`},
	{`a = /[/]\/'/gv; b / c / d; e /= /=/`, `(= a (regexp /[/]\/'/gv)) (/ (/ b c) d) (/= e (regexp /=/))`},
	{`if (a) /'/.test(b)`, `(if a (call (member test (regexp /'/)) b) _)`},
	{`[, a, , ...b]`, `(list undefined a undefined (spread b))`},
	{`({a, 0x10: b, [c]: d, ...e, if: 1, get: 2})`, `(map (pair "a" a) (pair "16" b) (pair c d) (spread:keyed e) (pair "if" 1) (pair "get" 2))`},
	{`({get a() {}, async *b() {}})`, `(map (pair:getter "a" (function a (block))) (pair "b" (function:async:generator b (block))))`},
	{`\u0065val(ü, a.\u{62})`, `(call eval ü (member b a))`},
	// Operators.
	{`a + b * c ** d ** e === f ?? g`, `(?? (=== (+ a (* b (** c (** d e)))) f) g)`},
	{`a ? b : c ? d : e = f`, `(if a b (if c d (= e f)))`},
	{`a?.b?.[c]?.(d), e?.5:1`, `(block (call (index (member b a) c) d) (if e 0.5 1))`},
	{`a++; --b.c; d &&= !typeof e`, `(+=:postfix a 1) (-= (member c b) 1) (and= d (not (typeof e)))`},
	{`new a.b(c).d; new new e()`, `(member d (call:new (member b a) c)) (call:new (call:new e))`},
	{`import("a"); import.meta.url`, `(call import "a") (member url import.meta)`},
	{`[a, {b = 1, ...c}, , ...d] = e`, `(= (list a (map (pair "b" (default b 1)) (spread c)) undefined (spread d)) e)`},
	{`f() = 1`, `(= (index (opaque (call f)) (opaque)) 1)`},
	// Scopes.
	{`f(); var a = 1, b; function f() {}`, `(declare a b) (= f:local (function f (block))) (call f) (= a 1)`},
	{`{ let a; const {b: [c]} = d }`, `(block:scoped (= a:local undefined) (= (map (pair "b" (list c:local))) d))`},
	{`{ a; function f() {} }`, `(declare f) (block (= f (function f (block))) a)`},
	{`using a = b(); using(c)`, `(= a:local (enter (call b))) (call using c)`},
	{`(function (undefined) { undefined }); undefined`, `(function (block undefined) (param undefined:local _)) undefined`},
	// Functions and classes.
	{`(function f(a = 1, ...b) { new.target })`, `(function:self-named f (block (opaque)) (param a:local 1) (param:rest b:local _))`},
	{`a.b = async (c = 1, ...d) => await e`, `(= (member b a) (function:async:arrow b (block (return (await e))) (param c:local 1) (param:rest d:local _)))`},
	{`async(a); async => 1; async b => {}`, `(call async a) (function:arrow (block (return 1)) (param async:local _)) (function:async:arrow (block) (param b:local _))`},
	{`(function* () { yield; yield* a; yield /b/ })`, `(function:generator (block (yield _) (yield (spread a)) (yield (regexp /b/))))`},
	{`class A extends B { #a; static b = 1; static { c } constructor() { super() } }`, `(= A:local (class A (block (pair:field "#a" undefined) (pair:static:field "b" 1) (block:scoped c) (pair "constructor" (function constructor (block (call super))))) B))`},
	{`(class { static; get; static async() { #a in b } })`, `(class (block (pair:field "static" undefined) (pair:field "get" undefined) (pair:static "async" (function async (block (in "#a" b))))))`},
	{`@a.b(c) class D { @e [f]() {} }`, `(call (call (member b a) c)) (= D:local (class D (block (pair f (function f (block))) (block (call e)))))`},
	// Statements.
	{`if (a) ; else if (b) c; else { d }`, `(if a _ (if b c (block d)))`},
	{`for (let i = 0; i < a; i++);`, `(block:scoped (= i:local 0) (loop (< i a) (block) (+=:postfix i 1)))`},
	{`for (const a in b) c; for (var d of e) f`, `(declare d) (block:scoped (each:keyed a:local b c)) (each d e f)`},
	{`for (var a = ("b" in c) in d);`, `(declare a) (= a (in "b" c)) (each:keyed a d (block))`},
	{`a: b: do continue a; while (c) d`, `(loop:body-first b c (continue b) _) d`},
	{`a: { break a }`, `(labeled a (block (break a)))`},
	{`switch (a) { case 1: let b; default: }`, `(block:scoped (switch a (case 1 (block (= b:local undefined))) (case _ (block))))`},
	{`try { a } catch (b) {} finally { c } try {} catch {}`, `(try (block a) (block c) (catch b:local (block))) (try (block) _ (catch _ (block)))`},
	{`with (a) b; debugger; return c`, `(block:scoped (expose a) b) (return c)`},
	// What depends on lines and on the kind of file.
	{"a\n++b\nc\n(d)\nreturn\ne", `a (+= b 1) (call c d) (return _) e`},
	{"a => {}\n/b/.c()", `(function:arrow (block) (param a:local _)) (call (member c (regexp /b/)))`},
	{"if (a) let\nb()", `(if a let _) (call b)`},
	{"\ufeff#!node\na <!-- `\n--> `\nb // c\u2028d() /*\r*/ e", `a b (call d) e`},
	{`await (a()); for await (b of c);`, `(await (call a)) (each b c (block))`},
	{`yield(let, of, await)`, `(call yield let of await)`},
	// Modules.
	{`a; import b, {c as d, default as e} from "m"`, `(= b:local (import:outermost m)) (= d:local (member c (import m))) (= e:local (import:outermost m)) a`},
	{`import * as a from "m" with {type: "json"}; import "n"`, `(= a:local (import m)) (import n)`},
	{`import source from "m"; import defer * as b from "n"`, `(= source:local (import:outermost m)) (= b:local (import n))`},
	{`export {a as "b"}; export const a = 1`, `(= a:local 1) (= (member a exports) a) (= (member b exports) a)`},
	{`export default function () {}`, `(= (member default exports) (function (block)))`},
	{`export default class A {}`, `(= A:local (class A (block))) (= (member default exports) A)`},
	{`export * from "m"; export * as a from "n"; export {b} from "o"`, `(import:star m) (= (member a exports) (import n)) (= (member b exports) (member b (import o)))`},
	// JSX and Flow.
	{`<a.b c-d="\" {...e} f={g()}>it's {h} <i/><>{/**/}</></a.b> > j`, `(> (opaque e (call g) h) j)`},
	{`import typeof A from "m"; type B = {| +c: ?D |}; (e: F => G)`, `e`},
}

var typedCases = []lowering{
	{`let a: B<C<D>>= e! as F[] satisfies G`, `(= a:local e)`},
	{`a<B>(c); d < e > f; g < (h()) > (i)`, `(call a c) (> (< d e) f) (> (< g (call h)) i)`},
	{`<A>b; <const C,>(d?: C, e: F = 1): d is G => 0`, `b (function:arrow (block (return 0)) (param d:local _) (param e:local 1))`},
	{`a ? (b) : c => d`, `(if a b (function:arrow (block (return d)) (param c:local _)))`},
	{`a ? (b): c => d : e`, `(if a (function:arrow (block (return d)) (param b:local _)) e)`},
	{"type A<B> = B extends `${infer C}` ? {-readonly [D in C as E]+?: () => F} : [g?: H, ...I[]]; j", `j`},
	{`interface A extends B { c?<D>(this: E): void; new (): F } declare const g: H; declare module "m" { export function i(): J }`, ``},
	{`function a(b: C): D; function a(this: E, b?) {}`, `(= a:local (function a (block) (param b:local _)))`},
	{`abstract class A<B> implements C { abstract d(): E; [f: G]: H; constructor(private i) {} }`, `(= A:local (class A (block (pair:field f undefined) (pair "constructor" (function constructor (block (= (member i this) i)) (param i:local _))))))`},
	{`const enum A { B, C = 5, D }`, `(= A:local (map (pair "B" 0) (pair "C" 5) (pair "D" 6)))`},
	{`namespace A { export const b = 1 }`, `(declare A) (or= A (map)) (call (function:arrow (block (= b:local 1) (= (member b A) b))))`},
	{`import type A from "m"; import {type B} from "n"; import c = require("o"); export = c`, `(= c:local (call require "o")) (= (member exports module) c)`},
	{"type\na; declare(b); module.c", `type a (call declare b) (member c module)`},
	{"a <!-- `\nb()", `a (call b)`},
}

// ambiguousCases are valid both as scripts and as modules.
var ambiguousCases = []lowering{
	{`await(a)`, `(await a)`},
	{`await(a); function await() {}`, `(= await:local (function await (block))) (call await a)`},
	{`await /1; a(); 1/ + 1`, `(/ await 1) (call a) (/ 1 (plus 1)) (+ (await (regexp /1; a(); 1/)) 1)`},
	{`await /'/; a() //'`, `(/ await "/; a() //") (await (regexp /'/)) (call a)`},
}
