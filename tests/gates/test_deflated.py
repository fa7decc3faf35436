import zlib

from hypothesis import given, settings
from hypothesis import strategies as st

from gates.deflated import Deflated, as_gzip, as_plain, plain_size

# Repeats tempt a compressor to refer back across a piece that it never saw.
TEXTS = st.one_of(st.binary(max_size=300), st.integers(0, 9_000).map(lambda count: b'{"gate":[1,2]}' * count))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.tuples(TEXTS, st.booleans()), max_size=8))
def test_any_mix_of_stored_and_fresh_pieces_is_one_gzip_member(parts):
    pieces = [
        Deflated.from_bytes(memoryview(Deflated.of(text).to_bytes())) if stored else text
        for text, stored in parts
    ]
    whole = b"".join(text for text, _ in parts)

    reader = zlib.decompressobj(wbits=31)  # It checks the CRC and the length, and stops after one member.
    assert reader.decompress(b"".join(as_gzip(pieces))) == whole
    assert reader.eof and reader.unused_data == b""
    assert b"".join(as_plain(pieces)) == whole
    assert plain_size(pieces) == len(whole)
