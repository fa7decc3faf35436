import pytest

from gates.geometry import BlockSet, basis_of, capture, relocate
from gates.geometry.design import Facing
from tests.gates.geometry.support import (
    block,
    box,
    bridge,
    built,
    codes,
    doors,
    nowhere,
)


def test_a_quarter_turn_carries_blocks_and_states():
    snapshot = BlockSet.of({(2, 65, 0): block("oak_wall_sign[facing=north]", "{a:1}")})
    design, moved = relocate(bridge(3, 2, hinge_axis=(1, 0, 0)), snapshot, (10, 70, 10), Facing.EAST)

    assert built(design) == box((10, 70, 10), (10, 71, 12))
    assert moved.to_dict() == {(10, 71, 12): block("oak_wall_sign[facing=east]", "{a:1}")}


@pytest.mark.parametrize("facing", list(Facing))
@pytest.mark.parametrize("side", [(0, 0, 1), (0, 0, -1), (0, 3, 0)])
def test_every_facing_covers_the_same_size_and_leads_back(facing, side):
    original = bridge(4, 5, 2, side=side)
    design, snapshot = relocate(original, BlockSet.of(built(original)), (-50, 10, 7), facing)
    result = capture(design, nowhere())

    assert (result.cell_count, codes(result), basis_of(design).anchor) == (
        40,
        ["UNKNOWN_BLOCKS"],
        (-50, 10, 7),
    )
    assert (snapshot is None) == ("-" in facing)
    assert built(relocate(design, None, (0, 64, 0), Facing.NORTH)[0]) == built(original)


def test_an_eighth_turn_keeps_the_steps_between_door_seeds():
    design, _ = relocate(doors((0, 64, 0), (5, 64, 0)), None, (0, 0, 0), Facing.NORTH_EAST)
    assert (design.left_door_seed_block, design.right_door_seed_block) == ((0, 0, 0), (5, 0, 5))


def test_a_lowered_bridge_is_described_raised_on_a_diagonal():
    lowered = bridge(3, 1, 5, side=(0, 0, -1), captured_open=True)
    design, _ = relocate(lowered, None, (0, 0, 0), Facing.NORTH_EAST)

    assert not design.captured_open
    assert set(built(design)) == {(n, y, n) for n in range(3) for y in range(5)}
