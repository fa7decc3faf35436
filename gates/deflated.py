"""Bytes that are compressed once, and then go into any number of gzip streams as they are."""

import struct
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

_LEVEL = 3
_HEADER = struct.Struct("<III")
_GZIP_START = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_LAST_BLOCK = b"\x03\x00"
# CRC-32 is arithmetic on polynomials, with the lowest power in the highest bit.
_POLYNOMIAL = 0xEDB88320
_ONE = 1 << 31


class Deflated(NamedTuple):
    size: int  # Of the plain bytes.
    crc: int
    shift: int  # What so many bytes multiply the CRC of the bytes before them by.
    data: bytes | memoryview  # Raw deflate blocks that end on a byte, with no last block.

    @classmethod
    def of(cls, plain: bytes) -> Self:
        compressor, crc = zlib.compressobj(_LEVEL, wbits=-zlib.MAX_WBITS), zlib.crc32(plain)
        data = compressor.compress(plain) + compressor.flush(zlib.Z_SYNC_FLUSH)
        return cls(len(plain), crc, zlib.crc32(plain, _ONE) ^ crc, data)

    @classmethod
    def from_bytes(cls, stored: memoryview) -> Self:
        size, crc, shift = _HEADER.unpack_from(stored)
        return cls(size, crc, shift, stored[_HEADER.size :])

    def to_bytes(self) -> bytes:
        return _HEADER.pack(self.size, self.crc, self.shift) + self.data

    def inflate(self) -> bytes:
        return zlib.decompress(b"".join((self.data, _LAST_BLOCK)), -zlib.MAX_WBITS, self.size)


Piece = bytes | Deflated


def plain_size(pieces: Iterable[Piece]) -> int:
    return sum(piece.size if isinstance(piece, Deflated) else len(piece) for piece in pieces)


def as_plain(pieces: Iterable[Piece]) -> Iterator[bytes]:
    """Yield the pieces uncompressed, one at a time, so that they are never all in memory."""
    return (piece.inflate() if isinstance(piece, Deflated) else piece for piece in pieces)


def as_gzip(pieces: Iterable[Piece]) -> Iterator[bytes | memoryview]:
    """Yield the pieces as one gzip member. A member for each would be simpler, but OkHttp reads only one."""
    compressor, size, crc = zlib.compressobj(_LEVEL, wbits=-zlib.MAX_WBITS), 0, 0
    yield _GZIP_START
    for piece in pieces:
        if isinstance(piece, Deflated):
            # A full flush, since what follows must not refer back across the bytes that we put between.
            yield compressor.flush(zlib.Z_FULL_FLUSH)
            yield piece.data
            size, crc = size + piece.size, _multiply(crc, piece.shift) ^ piece.crc
        else:
            yield compressor.compress(piece)
            size, crc = size + len(piece), zlib.crc32(piece, crc)
    yield compressor.flush() + struct.pack("<II", crc, size % 2**32)


def _multiply(a: int, b: int) -> int:
    product = 0
    for power in range(32):
        if a & (_ONE >> power):
            product ^= b
        b = (b >> 1) ^ _POLYNOMIAL if b & 1 else b >> 1
    return product
