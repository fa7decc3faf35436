import pytest
from django.core.exceptions import ValidationError

from gates import inputs


@pytest.mark.parametrize(
    "text",
    [
        "100 64 -20",
        " 100,  64, -20\n",
        "100,64,-20",
        "(100, 64, -20)",
        "100 64 \N{MINUS SIGN}20",
        "XYZ: 100.5 / 64.0 / -19.3",
        "XYZ: 100,500 / 64,00000 / -19,300",
        "Block: 100 64 -20 [4 0 12]",
        "Targeted Block: 100, 64, -20",
        "/execute in minecraft:overworld run tp @s 100.50 64.00 -19.30 -181.2 12.5",
        "/tp 100 64 -20",
        "/tp 100 64 -20 90 0",
        "/tp Builder 100 64 -20",
        "/setblock 100 64 -20 minecraft:oak_stairs[facing=north]",
        "x=100, y=64, z=-20",
        '{"x": 100, "y": 64, "z": -20, "world": "world"}',
        "[100, 64, -20]",
        {"X": 100.9, "Y": 64, "Z": "-20"},
        [100, 64, -20],
    ],
)
def test_a_point_is_read_as_admins_paste_it(text):
    assert inputs.read_point(text) == (100, 64, -20)


@pytest.mark.parametrize(
    "value",
    [
        "100 64",
        "1 2 3 4",
        "~ ~ ~",
        "a b c",
        "nan 1 2",
        "1e999 1 2",
        [1, 2],
        [True, 1, 2],
        {"x": 1},
        5,
        "[" * 5000,
    ],
)
def test_what_is_no_point_gets_an_example(value):
    with pytest.raises(ValidationError, match="100 64 -20"):
        inputs.read_point(value)


def test_a_point_ends_at_the_worlds_edge():
    assert inputs.read_point("-30000000 0 30000000") == (-30_000_000, 0, 30_000_000)
    with pytest.raises(ValidationError, match="30,000,000"):
        inputs.read_point("30000001 0 0")


@pytest.mark.parametrize("value", [None, "", "  ", "null"])
def test_a_point_may_be_absent(value):
    assert inputs.read_point(value) is None
    assert inputs.read_points(value) == []


@pytest.mark.parametrize(
    "value",
    ["1 2 3\n\n4, 5, 6\n1 2 3", '[{"x":1,"y":2,"z":3},[4,5,6]]', [(1, 2, 3), "4 5 6"], "1 2 3\r\n4 5 6"],
)
def test_several_points(value):
    assert inputs.read_points(value) == [(1, 2, 3), (4, 5, 6)]


@pytest.mark.parametrize("value", ["1 2 3", [1, 2, 3], {"x": 1, "y": 2, "z": 3}])
def test_one_point_is_a_list_too(value):
    assert inputs.read_points(value) == [(1, 2, 3)]


def test_three_lines_of_two_numbers_are_not_taken_for_points():
    with pytest.raises(ValidationError):
        inputs.read_points("1 2\n3 4\n5 6")
