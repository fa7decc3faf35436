from itertools import product

import pytest

from gates.blocks.catalogue import catalogue, is_legal
from gates.blocks.state import format_state
from gates.geometry import traits
from gates.geometry.states import COMPASS, tip_state, turn_state

TURNING = {"facing", "axis", "rotation", "shape", "orientation", "half", "face", "open", "type", "hanging"}
TURNING |= {"up", "down", "vertical_direction", *COMPASS}


@pytest.fixture(scope="module")
def states():
    """Every block, in every combination of the properties that a turn may read."""
    every = []
    for known in catalogue().values():
        names = sorted(TURNING & known.properties.keys())
        for values in product(*(known.properties[name] for name in names)):
            every.append(format_state(known.id, known.defaults | dict(zip(names, values, strict=True))))
    return every


def test_every_upright_turn_is_legal_and_four_give_the_original(states):
    quarter = {state: turn_state(state, 1) for state in states}

    assert set(quarter.values()) == set(states)
    for state in states:
        assert quarter[quarter[quarter[quarter[state]]]] == state
        assert turn_state(state, -1) == quarter[quarter[quarter[state]]]


@pytest.mark.parametrize(
    ("toward", "quarters"), [("north", 1), ("east", 1), ("south", 1), ("west", 1), ("east", 2)]
)
def test_every_tipped_state_is_legal(states, toward, quarters):
    assert {tip_state(state, toward, quarters) for state in states} - {None} <= set(states)


def test_a_bare_id_turns_into_legal_states_and_one_without_a_direction_is_left_alone():
    for known in catalogue().values():
        tipped = tip_state(known.id, "north", 1)
        assert is_legal(turn_state(known.id, 1))
        assert tipped is None or is_legal(tipped)
        if not TURNING & known.properties.keys():
            assert tipped == turn_state(known.id, 1) == known.id


def test_the_tables_name_only_classes_that_the_catalogue_has():
    tables = [value for value in vars(traits).values() if isinstance(value, frozenset)]
    assert frozenset().union(*tables) <= {known.kind for known in catalogue().values()}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "oak_stairs[facing=north,half=top,shape=outer_left]",
            "oak_stairs[facing=east,half=top,shape=outer_left]",
        ),
        (
            "cobblestone_wall[east=none,north=tall,south=low,west=none]",
            "cobblestone_wall[east=tall,north=none,south=none,west=low]",
        ),
        ("oak_sign[rotation=14]", "oak_sign[rotation=2]"),
        ("rail[shape=north_east]", "rail[shape=south_east]"),
        ("rail[shape=ascending_west]", "rail[shape=ascending_north]"),
        ("rail[shape=east_west]", "rail[shape=north_south]"),
        ("oak_door[facing=west,hinge=left]", "oak_door[facing=north,hinge=left]"),
        ("crafter[orientation=down_east]", "crafter[orientation=down_south]"),
        ("oak_log[axis=x]", "oak_log[axis=z]"),
        ("chain[axis=z]", "chain[axis=x]"),
        ("oak_log", "oak_log"),
        ("oak_stairs[half=top]", "oak_stairs[facing=east,half=top]"),
        ("iron_bars[north=true]", "iron_bars[east=true,north=false]"),
        ("oak_sign[rotation=many]", "oak_sign[rotation=many]"),
    ],
)
def test_clockwise(before, after):
    assert turn_state(f"minecraft:{before}", 1) == f"minecraft:{after}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("oak_log[axis=y]", "oak_log[axis=z]"),
        ("oak_log[axis=x]", "oak_log[axis=x]"),
        ("oak_log", "oak_log[axis=z]"),
        ("oak_stairs[facing=north,half=bottom]", "oak_stairs[facing=south,half=bottom]"),
        ("oak_stairs[facing=south,half=bottom]", "oak_stairs[facing=south,half=top]"),
        ("oak_stairs[facing=south,half=top]", "oak_stairs[facing=north,half=top]"),
        ("oak_stairs[facing=north,half=top]", "oak_stairs[facing=north,half=bottom]"),
        ("oak_stairs[facing=east,half=top]", None),
        ("end_rod[facing=north]", "end_rod[facing=down]"),
        ("stone_button[face=wall,facing=south]", "stone_button[face=floor,facing=north]"),
        ("stone_button[face=wall,facing=north]", "stone_button[face=ceiling,facing=north]"),
        ("stone_button[face=floor,facing=east]", "stone_button[face=wall,facing=north]"),
        ("stone_button[face=wall,facing=east]", "stone_button[face=wall,facing=east]"),
        # A plate on the inner face of the leaf ends up lying on the deck.
        (
            "oak_trapdoor[facing=south,half=top,open=true]",
            "oak_trapdoor[facing=south,half=bottom,open=false]",
        ),
        ("oak_trapdoor[facing=north,half=top,open=false]", "oak_trapdoor[facing=south,half=top,open=true]"),
        ("mushroom_stem[up=false]", "mushroom_stem[north=false,up=true]"),
        ("oak_slab[type=double]", "oak_slab[type=double]"),
        ("oak_slab[type=bottom]", None),
        ("oak_fence[east=true]", None),
        ("ladder[facing=north]", None),
        ("lantern[hanging=true]", None),
    ],
)
def test_tipped_north(before, after):
    assert tip_state(f"minecraft:{before}", "north", 1) == (after and f"minecraft:{after}")


def test_half_a_turn_puts_slabs_and_stairs_upside_down():
    assert tip_state("minecraft:oak_slab[type=top]", "north", 2) == "minecraft:oak_slab[type=bottom]"
    assert (
        tip_state("minecraft:oak_stairs[facing=east]", "north", 2)
        == "minecraft:oak_stairs[facing=east,half=top]"
    )


def test_a_block_of_a_mod_is_left_alone():
    assert turn_state("mod:beam[axis=x]", 1) == tip_state("mod:beam[axis=x]", "east", 1) == "mod:beam[axis=x]"
