"""Parsing JSON that holds millions of rows of whole numbers, a slice at a time.

Parsed whole, they would be as many Python lists. Those take half a gigabyte for the largest box of blocks,
and no other thread runs in the seconds that it takes to make them, not even the clock's.
"""

import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

Rows = NDArray[np.int64]

WHOLE_BYTES = 256 * 1024  # Up to this size, parsing at once is quicker.
# So short that a slice's lists are gone before the garbage collector would begin to trace them.
SLICE_BYTES = 8_000
# Also what a faulty or respelled row is likely to hold: 1.5, null, "7".
_NUMBERS = re.compile(rb'(?:[][0-9a-zE.,\s+-]{1,100}+|"[0-9eE.+-]{1,40}"){1,10000}+')
_BETWEEN_ROWS = re.compile(rb"\]\s*+(,)\s*+\[")


def loads(body: bytes, field: str, width: int) -> Any:
    """Parse JSON. In a large body, each field of this name that holds sound rows is given as an array."""
    if len(body) <= WHOLE_BYTES:
        return orjson.loads(body)
    mark, arrays, parts, done = secrets.token_hex(), {}, [], 0
    for start, end in _lists(body, field):
        if (rows := _read(body, start + 1, end - 1, width)) is not None:
            arrays[name := f"{mark}{start}"] = rows
            parts += [body[done:start], orjson.dumps(name)]
            done = end
    if arrays:
        with suppress(orjson.JSONDecodeError):
            return _put_back(orjson.loads(b"".join([*parts, body[done:]])), arrays)
    return orjson.loads(body)  # Also for an error that names the right line.


def as_rows(rows: object, width: int) -> Rows | None:
    """Return a list of rows of whole numbers as an array, or None if it is anything else."""
    if isinstance(rows, np.ndarray):
        return rows
    # There may be millions, so each check is one pass at C speed.
    if (
        isinstance(rows, list)
        and set(map(type, rows)) <= {list}
        and set(map(len, rows)) <= {width}
        and set(map(type, chain.from_iterable(rows))) <= {int}
    ):
        with suppress(OverflowError):
            return np.fromiter(chain.from_iterable(rows), np.int64, width * len(rows)).reshape(-1, width)
    return None


def _lists(body: bytes, field: str) -> Iterator[tuple[int, int]]:
    """Yield where each value of a field starts and ends, if it may be rows."""
    for found in re.finditer(rb'"%b"\s*+:\s*+(?=\[)' % field.encode(), body):
        start = reach = found.end()
        while numbers := _NUMBERS.match(body, reach):
            reach = numbers.end()
        if end := body.rfind(b"]", start, reach) + 1:
            yield start, end


def _slices(body: bytes, start: int, end: int) -> Iterator[bytes]:
    while gap := _BETWEEN_ROWS.search(body, start + SLICE_BYTES, end):
        yield body[start : gap.start(1)]
        start = gap.end(1)
    yield body[start:end]


def _read(body: bytes, start: int, end: int, width: int) -> Rows | list[Any] | None:
    """Return an array of sound rows, a list of others, or None if the slices are not JSON."""

    def parts() -> Iterator[list[Any]]:
        return (orjson.loads(b"[%b]" % text) for text in _slices(body, start, end))

    rows, done = np.empty((body.count(b"[", start, end), width), dtype=np.int64), 0
    try:
        for part in parts():
            if (sound := as_rows(part, width)) is None:
                return [row for part in parts() for row in part]
            rows[done : done + len(sound)] = sound
            done += len(sound)
    except orjson.JSONDecodeError:
        return None
    return rows


def _put_back(document: Any, arrays: dict[str, Any]) -> Any:
    waiting = [document]
    while waiting and arrays:
        part = waiting.pop()
        for key, value in part.items() if isinstance(part, dict) else enumerate(part):
            if isinstance(value, dict | list):
                waiting.append(value)
            elif isinstance(value, str) and value in arrays:
                part[key] = arrays.pop(value)
    return document
