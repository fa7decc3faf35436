"""Palettes, and the three ways in which files pack indices into them."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gates.blocks.catalogue import block_type
from gates.blocks.state import MAX_STATE_LENGTH, Block, StateError, format_state, normalize_state
from gates.worldfiles import nbt
from gates.worldfiles.errors import WorldFileError, damaged, too_large
from gates.worldfiles.limits import MAX_PALETTE

Cells = NDArray[np.uint16]

# Large arrays are decoded in steps, since the intermediate values are many times the result.
_STEP = 1 << 19
_normalize = lru_cache(maxsize=8192)(normalize_state)


def block_of(text: str) -> Block:
    try:
        state = _normalize(text)
    except StateError:
        state = ""
    if not 0 < len(state) <= MAX_STATE_LENGTH:
        raise damaged(f"{text[:80]!r} in its palette is not a block state")
    return Block(state)


def check_palette_size(size: int) -> None:
    if size > MAX_PALETTE:
        raise too_large("The palette has too many block states", f"{MAX_PALETTE:,}")


def read_palette(entries: list[Any]) -> list[Block]:
    """Read a palette in any of the game's spellings."""
    check_palette_size(len(entries))
    return [block_of(_state_of(entry)) for entry in entries]


def _state_of(entry: Any) -> str:
    if isinstance(entry, dict) and "" in entry:
        entry = entry[""]
    if isinstance(entry, str):
        # A bare id stands for the default state.
        known = None if "[" in entry else block_type(block_of(entry).state)
        return format_state(known.id, known.defaults) if known else entry
    if not isinstance(entry, dict):
        raise damaged("its palette holds something that is not a block state")
    id_tag, properties_tag = ("id", "properties") if "id" in entry else ("Name", "Properties")
    listed = nbt.field(entry, properties_tag, dict, {})
    block_id = nbt.field(entry, id_tag, str)
    if not listed:
        return block_id
    return format_state(block_id, {name: nbt.field(listed, name, str) for name in listed})


def outside_palette() -> WorldFileError:
    return damaged("a block refers to a state that its palette lacks")


def _wrong_count() -> WorldFileError:
    return damaged("the amount of block data does not match its size")


def _within(values: NDArray[Any], palette_size: int) -> NDArray[Any]:
    if values.max() >= palette_size:
        raise outside_palette()
    return values


def unpack_varints(data: NDArray[np.int8], count: int, palette_size: int) -> Cells:
    """Sponge: seven bits a byte, lowest first. A negative byte is followed by more."""
    if not count <= len(data) <= 3 * count:
        raise _wrong_count()
    cells, done, at = np.empty(count, dtype=np.uint16), 0, 0
    while at < len(data):
        part = data[at : at + _STEP]
        ends = np.flatnonzero(part >= 0)
        if not 0 < len(ends) <= count - done:
            raise _wrong_count()
        lengths = np.diff(ends, prepend=-1)
        if lengths.max() > 3:
            raise outside_palette()
        values = part[ends].astype(np.int32)
        for back in (1, 2):
            longer = np.flatnonzero(lengths > back)
            values[longer] = values[longer] << 7 | part[ends[longer] - back] & 0x7F
        cells[done : done + len(ends)] = _within(values, palette_size)
        done, at = done + len(ends), at + int(ends[-1]) + 1
    if done != count:
        raise _wrong_count()
    return cells


def unpack_spanning(longs: NDArray[np.int64], count: int, palette_size: int) -> Cells:
    """Litematica: one stream of bits, in which a value may cross from one long into the next."""
    bits = max(2, (palette_size - 1).bit_length())
    if len(longs) < -(-count * bits // 64):
        raise _wrong_count()
    words, cells = longs.view(">u8"), np.empty(count, dtype=np.uint16)
    for start in range(0, count, _STEP):
        word, shift = np.divmod(np.arange(start, min(start + _STEP, count), dtype=np.uint64) * bits, 64)
        following = words[np.minimum(word + 1, len(words) - 1)]
        # Shifted in two steps, because a shift by 64 is not defined.
        values = (words[word] >> shift | following << 1 << (63 - shift)) & ((1 << bits) - 1)
        cells[start : start + _STEP] = _within(values, palette_size)
    return cells


def unpack_padded(longs: NDArray[np.int64], count: int, palette_size: int) -> Cells:
    """Anvil: each long holds as many whole values as fit."""
    bits = max(4, (palette_size - 1).bit_length())
    per_long = 64 // bits
    if len(longs) != -(-count // per_long):
        raise _wrong_count()
    # Long rows in the machine's own byte order, which NumPy shifts several times as fast.
    values = longs.astype(np.int64) >> np.arange(0, per_long * bits, bits)[:, None]
    cells = (values.astype(np.uint16) & (1 << bits) - 1).T.ravel()
    return _within(cells[:count], palette_size)
