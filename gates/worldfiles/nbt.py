"""A parser for Java's NBT that trusts no length in the file, and typed access to what it returns.

Compounds are dicts, arrays are NumPy views of the input, and TAG_Int and TAG_Double are plain numbers.
The other numbers get classes of their own, so that SNBT can be written without changing a type.
"""

import struct
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gates.blocks.volume import Point, as_point
from gates.worldfiles.errors import LimitError, cut_short, damaged, too_large
from gates.worldfiles.limits import MAX_NBT_DEPTH, MAX_NBT_TAGS

Compound = dict[str, Any]
T = TypeVar("T")

END, STRING, LIST, COMPOUND = 0, 8, 9, 10


class Byte(int):
    __slots__ = ()


class Short(int):
    __slots__ = ()


class Long(int):
    __slots__ = ()


class Float(float):
    __slots__ = ()


class NumberList(np.ndarray[Any, Any]):
    """A TAG_List of numbers, as opposed to one of the three array tags."""


NUMBERS: dict[int, tuple[struct.Struct, type]] = {
    tag: (struct.Struct(f">{code}"), kind)
    for tag, (code, kind) in enumerate(zip("bhiqfd", (Byte, Short, int, Long, Float, float), strict=True), 1)
}
_ARRAYS: dict[int, np.dtype[Any]] = {7: np.dtype("i1"), 11: np.dtype(">i4"), 12: np.dtype(">i8")}
_LENGTH = struct.Struct(">i")


def parse(data: bytes | bytearray) -> Compound:
    """Return the root compound of uncompressed NBT."""
    parser = _Parser(data)
    try:
        if data[0] != COMPOUND:
            raise damaged("its NBT does not start with a compound")
        parser.string()
        root: Compound = parser.value(COMPOUND, 1)
    except (IndexError, struct.error):
        raise cut_short() from None
    return root


class _Parser:
    def __init__(self, data: bytes | bytearray) -> None:
        self.data = data
        self.at = 1
        self.tags_left = MAX_NBT_TAGS

    def value(self, tag: int, depth: int) -> Any:
        if number := NUMBERS.get(tag):
            layout, kind = number
            self.at += layout.size
            return kind(layout.unpack_from(self.data, self.at - layout.size)[0])
        if tag == STRING:
            return self.string()
        if tag in _ARRAYS:
            return self.array(_ARRAYS[tag])
        if depth > MAX_NBT_DEPTH:
            raise LimitError(
                f"The file's NBT is nested too deeply: the limit is {MAX_NBT_DEPTH} levels. "
                "Remove the item or block that holds such data, and save it again."
            )
        if tag == COMPOUND:
            return self.compound(depth)
        if tag == LIST:
            child = self.data[self.at]
            self.at += 1
            if child in NUMBERS:
                return self.array(np.dtype(NUMBERS[child][0].format)).view(NumberList)
            count = self.length(1)
            self.spend(count)
            return [self.value(child, depth + 1) for _ in range(count)]
        raise damaged(f"its NBT has an unknown tag type ({tag})")

    def compound(self, depth: int) -> Compound:
        # Most tags of a region are the short strings of its palettes, so those take the shortest way.
        compound, data, string = {}, self.data, self.string
        while child := data[self.at]:
            self.at += 1
            self.spend(1)
            name = string()
            compound[name] = string() if child == STRING else self.value(child, depth + 1)
        self.at += 1
        return compound

    def spend(self, tags: int) -> None:
        self.tags_left -= tags
        if self.tags_left < 0:
            raise too_large("The file holds too many NBT tags", f"{MAX_NBT_TAGS:,}")

    def length(self, item_size: int) -> int:
        count: int = _LENGTH.unpack_from(self.data, self.at)[0]
        self.at += _LENGTH.size
        if count < 0:
            raise damaged("its NBT has a negative length")
        if count * item_size > len(self.data) - self.at:
            raise cut_short()
        return count

    def array(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        values = np.frombuffer(self.data, dtype, self.length(dtype.itemsize), self.at)
        self.at += values.nbytes
        return values

    def string(self) -> str:
        data, start = self.data, self.at + 2
        self.at = end = start + (data[start - 2] << 8 | data[start - 1])
        if end > len(data):
            raise cut_short()
        try:
            return data[start:end].decode()
        except UnicodeDecodeError:
            return _decode_java(data[start:end])


def _decode_java(raw: bytes | bytearray) -> str:
    """Decode Java's modified UTF-8, which writes NUL in two bytes and an emoji as two surrogates."""
    try:
        halves = raw.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise damaged("its NBT has a string that is not text") from None
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def field(compound: Compound, name: str, kind: type[T], default: T | None = None) -> T:
    """Return a tag of the expected type. It is required unless there is a default."""
    value = compound.get(name, default)
    if not isinstance(value, kind):
        raise damaged(f"its tag {name[:40]!r} is missing or has the wrong type")
    return value


def items(compound: Compound, name: str) -> list[Any]:
    """Return a list that may be absent. Writers give an empty list any element type."""
    value = compound.get(name)
    return [] if isinstance(value, NumberList) and not len(value) else field(compound, name, list, [])


def compounds(compound: Compound, name: str) -> list[Compound]:
    """Return a list of compounds that may be absent."""
    found = items(compound, name)
    if found and not isinstance(found[0], dict):
        raise damaged(f"its tag {name!r} is not a list of compounds")
    return found


def integers(compound: Compound, name: str, width: int) -> NDArray[Any]:
    """Return an array whose items have `width` bytes."""
    values: NDArray[Any] = field(compound, name, np.ndarray)
    if values.dtype.kind != "i" or values.itemsize != width:
        raise damaged(f"its tag {name!r} is the wrong kind of array")
    return np.asarray(values)


def point(compound: Compound, name: str) -> Point:
    """Return a position that is written as three integers, or as a compound of x, y and z."""
    if isinstance(compound.get(name), dict):
        return xyz(compound[name])
    values = integers(compound, name, 4)
    if len(values) != 3:
        raise damaged(f"its tag {name!r} is not a position")
    return as_point(values.tolist())


def xyz(compound: Compound) -> Point:
    return as_point([field(compound, axis, int) for axis in "xyz"])
