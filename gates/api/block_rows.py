"""Millions of `[x, y, z, paletteIndex]` to and from JSON, a slice at a time.

Parsed whole, they would be as many Python lists: half a gigabyte for the largest box.
"""

import io
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gates.api.json import MAX_BODY_BYTES, JSONParser, dumps
from gates.errors import Invalid
from gates.services.worlds.block_boxes import ROWS_AT_ONCE, read_rows

# So short that a slice's lists are gone before the garbage collector would begin to trace them.
SLICE_BYTES = 8_000
_BLOCKS = re.compile(rb'"blocks"\s*+:\s*+(\[[][0-9,\s-]*\])')
_BETWEEN_ROWS = re.compile(rb"\]\s*+(,)\s*+\[")


class BlockBoxParser(JSONParser):
    """Gives a sound `blocks` as an array. Any other body is parsed the usual way, for the usual errors."""

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        body = stream.read(MAX_BODY_BYTES + 1)
        if len(body) <= MAX_BODY_BYTES and (found := _BLOCKS.search(body)):
            start, end = found.span(1)
            # The mark shows whether we found the body's own field, and not one that is nested or repeated.
            mark = secrets.token_hex()
            with suppress(orjson.JSONDecodeError, Invalid):
                data = orjson.loads(body[:start] + dumps(mark) + body[end:])
                if isinstance(data, dict) and data.get("blocks") == mark:
                    return data | {"blocks": _rows(body, start + 1, end - 1)}
        return super().parse(io.BytesIO(body))


def _slices(body: bytes, start: int, end: int) -> Iterator[bytes]:
    while gap := _BETWEEN_ROWS.search(body, start + SLICE_BYTES, end):
        yield body[start : gap.start(1)]
        start = gap.end(1)
    yield body[start:end]


def _rows(body: bytes, start: int, end: int) -> NDArray[np.int64]:
    rows, done = np.empty((body.count(b"[", start, end), 4), dtype=np.int64), 0
    for text in _slices(body, start, end):
        part = read_rows(orjson.loads(b"[%b]" % text))
        rows[done : done + len(part)] = part
        done += len(part)
    return rows


def rows_json(rows: NDArray[np.int32]) -> orjson.Fragment:
    parts = (dumps(rows[start : start + ROWS_AT_ONCE])[1:-1] for start in range(0, len(rows), ROWS_AT_ONCE))
    return orjson.Fragment(b"[%b]" % b",".join(parts))
