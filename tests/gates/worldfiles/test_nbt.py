import struct

import nbtlib
import pytest

from gates.worldfiles import nbt
from gates.worldfiles.errors import WorldFileError
from gates.worldfiles.snbt import entity_snbt, is_compound
from tests.world_files import nbt_bytes

EVERY_TYPE = (
    '{a:-1b,b:2s,c:3,d:4L,e:0.1f,f:0.1d,g:[B;1b,-2b],h:"text",i:[1s,2s],j:{k:[{l:[[1],[2]]}]},'
    'm:[I;1,2],n:[L;-9007199254740993L],o:[],p:[0.5f],"q:r":["s"]}'
)


def snbt_of(snbt):
    return entity_snbt(nbt.parse(nbt_bytes(snbt)))


def with_string(raw):
    return nbt.parse(b"\x0a\x00\x00\x08\x00\x01s" + struct.pack(">H", len(raw)) + raw + b"\x00")


def test_every_type_survives():
    assert snbt_of(EVERY_TYPE) == EVERY_TYPE


def test_every_truncation_is_named():
    data = nbt_bytes(EVERY_TYPE)
    for length in range(len(data)):
        with pytest.raises(WorldFileError, match="truncated"):
            nbt.parse(data[:length])


def test_strings_are_modified_utf8():
    assert with_string(b"\xc3\xa9\xc0\x80\xed\xa0\xbc\xed\xbf\xb0") == {"s": "é\0🏰"}


def test_position_is_dropped_and_keys_are_sorted():
    written = snbt_of('{z:3,y:2,x:1,keepPacked:0b,id:"minecraft:skull",Owner:{x:1,Id:[I;1,2,3,4]}}')
    assert written == '{Owner:{Id:[I;1,2,3,4],x:1},id:"minecraft:skull"}'


def test_text_cannot_end_its_string_or_its_line():
    text = 'a"b\\c\n\r\u2028§'
    assert entity_snbt(with_string(text.encode())) == r'{s:"a\"b\\c\n\u000d\u2028§"}'


def test_json_text_reads_back_exactly():
    text = r'{"text":"say \"hi\" \\ it' + "'s\"}"
    assert nbtlib.parse_nbt(entity_snbt(with_string(text.encode())))["s"] == text


def test_items_of_a_mixed_list_are_unwrapped():
    assert snbt_of('{messages:[{"":"Hi"},{text:"you"}]}') == '{messages:["Hi",{text:"you"}]}'


@pytest.mark.parametrize("text", [EVERY_TYPE, "{}", "{ a: 'it\\'s }', b: [I;], }"])
def test_compounds_from_outside_are_accepted(text):
    assert is_compound(text)


@pytest.mark.parametrize(
    "text", ["", "a", "[]", "{", "{a}", "{} run op me", "{}{}", '{a:"}', '{a:"\n"}', "{a:[1}]"]
)
def test_other_text_is_not_a_compound(text):
    assert not is_compound(text)
