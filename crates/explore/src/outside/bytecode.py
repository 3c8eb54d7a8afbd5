"""Prints a file's bytecode as the explorer's answer in JSON. The file is compiled but not run."""

import dis
import json
import sys
from types import CodeType


def rows(code: CodeType, name: str) -> list:
    """The lines for a code object, followed by those for the functions and classes in it."""
    found = [{"text": f"{getattr(code, 'co_qualname', code.co_name)}:", "kind": "label", "origin": None}]
    starts, line = dict(dis.findlinestarts(code)), None
    for instruction in dis.get_instructions(code):
        line = starts.get(instruction.offset, line)
        meaning = instruction.argrepr
        if isinstance(instruction.argval, CodeType):
            meaning = f"code of {instruction.argval.co_name}"
        argument = "" if instruction.arg is None else instruction.arg
        text = f"{instruction.offset:>6}  {instruction.opname:<26}{argument:>3}" + (f"  ({meaning})" if meaning else "")
        origin = {"file": name, "line": line} if line else None
        found.append({"text": text.rstrip(), "kind": "instruction", "origin": origin})
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            found += [{"text": "", "kind": "comment", "origin": None}] + rows(inner, name)
    return found


def message(error: SyntaxError, name: str) -> dict:
    text = (error.text or "").rstrip("\n")
    start = max((error.offset or 1) - 1, 0)
    end = max((getattr(error, "end_offset", None) or 0) - 1, start + 1)
    excerpt = [text[:start], text[start:end], text[end:]]
    place = {"file": name, "line": error.lineno or 1, "column": len(excerpt[0].expandtabs()) + 1, "excerpt": excerpt}
    return {"severity": "error", "text": error.msg, "place": place, "option": None, "help": None, "notes": []}


def main(name: str) -> None:
    with open(name, "rb") as file:
        source = file.read()
    try:
        lines = rows(compile(source, name, "exec"), name)
        answer = {"result": {"version": sys.version.split()[0], "lines": lines}, "messages": []}
    except SyntaxError as error:
        answer = {"result": None, "messages": [message(error, name)]}
    print(json.dumps(answer))


main(sys.argv[1])
