"""Users' text and block data in commands. Data is parsed and written anew, so none can end its command."""

import json
import re
from contextlib import suppress
from typing import Any

_TOKEN = re.compile(r"""\s*+("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\[[BIL];|[A-Za-z0-9_.+-]++|\S)""", re.S)
_WORD = re.compile(r"[A-Za-z0-9_.+-]+")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "s": " "}
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
MAX_DEPTH = 64


class Word(str):
    """A number or another unquoted value, which keeps its spelling and so its type."""


class Array(list[Any]):
    """A typed array, such as `[I;1,2]`."""

    opening = "["


def quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", escaped) + '"'


def plain(name: str) -> str:
    """Return a name on one line, without the sign that starts the game's colour codes."""
    return _UNSAFE.sub(" ", name).replace("\N{SECTION SIGN}", "")


def write_snbt(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{quote(key)}:{write_snbt(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return getattr(value, "opening", "[") + ",".join(map(write_snbt, value)) + "]"
    if isinstance(value, Word):
        return value
    return quote(value) if isinstance(value, str) else json.dumps(value)


def read_snbt(text: str) -> dict[str, Any]:
    """Parse one compound, or raise ValueError."""
    tokens = _TOKEN.findall(text.strip())[::-1]
    with suppress(IndexError):
        value = _read(tokens, 0)
        if isinstance(value, dict) and not tokens:
            return value
    raise ValueError("The text is not one compound.")


def _read(tokens: list[str], depth: int) -> Any:
    token = tokens.pop()
    if token[0] in "\"'" and len(token) > 1:
        return _ESCAPE.sub(_unescape, token[1:-1])
    if _WORD.fullmatch(token):
        return Word(token)
    if token[0] not in "{[" or depth > MAX_DEPTH:
        raise ValueError(f"{token} cannot stand here.")
    compound, items, end = {}, Array(), "}" if token == "{" else "]"
    items.opening = token
    while tokens[-1] != end:
        item = _read(tokens, depth + 1)
        if end == "]":
            items.append(item)
        elif isinstance(item, str) and tokens.pop() == ":":
            compound[item] = _read(tokens, depth + 1)
        else:
            raise ValueError("A key needs a value.")
        if tokens[-1] != end and tokens.pop() != ",":
            raise ValueError("A comma is missing.")
    tokens.pop()
    return compound if end == "}" else items


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
