"""Print what CPython's parser finds in each file of its own library.

One JSON object a line. The files are parsed, never run. Types are given as
comments because Python 2.7 runs this script too.
"""

import ast
import binascii
import gc
import json
import os
import re
import sys
import sysconfig
import warnings

MYPY = False
if MYPY:
    from typing import Any, Iterator

PYTHON2 = sys.version_info[0] == 2
SURROGATE = re.compile(u"[\ud800-\udfff]")
# Lowering keeps these only if they hold a call or a walrus.
DROPPED_IF_INERT = {
    ("arg", "annotation"),
    ("AnnAssign", "annotation"),
    ("FunctionDef", "returns"),
    ("AsyncFunctionDef", "returns"),
    ("ExceptHandler", "type"),
    ("TypeAlias", "value"),
    ("TypeVar", "bound"),
    ("TypeVar", "default_value"),
    ("TypeVarTuple", "default_value"),
    ("ParamSpec", "default_value"),
}
# Lowering turns these into calls.
IMPLIED_CALLS = {"Exec": "exec", "Repr": "repr"}


def kind(node):
    # type: (object) -> str
    return type(node).__name__


def is_inert(node):
    # type: (ast.AST) -> bool
    return not any(kind(part) in ("Call", "NamedExpr") for part in ast.walk(node))


def callee(node):
    # type: (ast.AST) -> str
    name = getattr(node, "id", None) or getattr(node, "attr", "")
    return str(name)


def is_print_to_file(node):
    # type: (Any) -> bool
    """Tell whether an expression statement is also Python 2's print >>file."""
    if kind(node) == "Tuple" and node.elts:
        node = node.elts[0]
    return kind(node) == "BinOp" and kind(node.op) == "RShift" and callee(node.left) == "print"


def literal(node):
    # type: (ast.AST) -> str | None
    """Return a string constant as UTF-8, or a bytes constant, in hexadecimal."""
    value = getattr(node, "value" if kind(node) == "Constant" else "s", None)
    if isinstance(value, type(u"")):
        value = SURROGATE.sub(u"\ufffd", value).encode("utf-8")
    return binascii.hexlify(value).decode() if isinstance(value, bytes) else None


def children(node):
    # type: (Any) -> Iterator[ast.AST]
    name = kind(node)
    if name == "AnnAssign" and node.value is None and is_inert(node.target):
        node.target = None
    for field in node._fields:
        value = getattr(node, field, None)
        if isinstance(value, list):
            for item in value:
                if isinstance(item, ast.AST):
                    yield item
        elif not isinstance(value, ast.AST) or field == "ctx":
            continue
        elif field == "format_spec":  # its text is dropped
            for part in children(value):
                if literal(part) is None:
                    yield part
        elif (name, field) not in DROPPED_IF_INERT or not is_inert(value):
            yield value


def describe(path, tree):
    # type: (str, ast.AST) -> dict[str, object]
    calls, strings, pending = [], [], [tree]  # type: list[str], list[str | None], list[Any]
    while pending:
        node = pending.pop()
        name = kind(node)
        if name in ("Constant", "Str", "Bytes"):
            strings.append(literal(node))
        elif name != "Name":
            if name == "Call":
                calls.append(callee(node.func))
            elif name == "Expr" and is_print_to_file(node.value):
                calls.append("print")
            elif name in IMPLIED_CALLS:
                calls.append(IMPLIED_CALLS[name])
            calls.extend(callee(decorator) for decorator in getattr(node, "decorator_list", ()))
            pending.extend(children(node))
    return {"path": path, "python2": PYTHON2, "calls": calls, "strings": [text for text in strings if text]}


def library():
    # type: () -> Iterator[str]
    for folder, folders, names in os.walk(sysconfig.get_paths()["stdlib"]):
        folders[:] = sorted(set(folders) - {"site-packages", "dist-packages"})
        for name in sorted(names):
            if name.endswith(".py"):
                yield os.path.join(folder, name)


def main():
    # type: () -> None
    warnings.simplefilter("ignore")
    gc.disable()
    for path in library():
        with open(path, "rb") as file:
            source = file.read()
        try:
            tree = ast.parse(source)
        except (SyntaxError, ValueError, TypeError):
            continue
        print(json.dumps(describe(path, tree)))


if __name__ == "__main__":
    main()
