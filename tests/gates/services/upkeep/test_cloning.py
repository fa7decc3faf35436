import pytest

from gates.errors import Invalid, StaleRevision
from gates.geometry.design import Facing
from gates.models import AccessGrant, GateStructure
from gates.services.design.recapturing import fingerprint
from gates.services.upkeep.cloning import Destination, clone_gate, plan_clone
from tests.builds import PLANKS, STONE, fill

STAIRS = "minecraft:oak_stairs[facing={},half=bottom,shape=straight,waterlogged=false]"
DOOR = fill((0, 64, 0), (2, 67, 0), PLANKS) | {(2, 67, 0): STAIRS.format("north")}
# The same door, turned clockwise about its anchor and moved to 20 60 5.
TURNED = fill((20, 60, 5), (20, 63, 7), PLANKS) | {(20, 63, 7): STAIRS.format("east")}


@pytest.fixture
def original(build, make_gate):
    build(DOOR)
    return make_gate(region_closed_id="keep")


@pytest.fixture
def clone(original, district, actor):
    def clone(anchor=(20, 60, 5), facing=Facing.EAST, source=original, **options):
        to = Destination("Copy", district, anchor, facing)
        seen = fingerprint(plan_clone(source, to).capture)
        defaults = {"seen": seen, "confirmed": False, "with_grants": True}
        return clone_gate(source.pk, to, actor=actor, **defaults | options)

    return clone


def blocks_of(gate):
    return {cell: block.state for cell, block in gate.capture.snapshot.to_dict().items()}


def test_an_empty_place_gets_the_turned_blocks(clone, original):
    AccessGrant.objects.create(gate=original, player="Alex")

    copy = clone()

    assert blocks_of(copy) == TURNED
    assert (copy.face_direction, copy.is_active, copy.region_closed_id) == ("east", False, "")
    assert [grant.player for grant in copy.grants.all()] == ["Alex"]


@pytest.mark.parametrize(
    "there",
    [fill((20, 60, 5), (20, 63, 7), STONE), TURNED, {(20, 61, 6): STONE}],
    ids=["wall", "twin", "post"],
)
def test_blocks_of_the_world_become_a_gate_only_when_confirmed(clone, build, there):
    build(DOOR | there)

    with pytest.raises(Invalid) as refusal:
        clone()

    assert list(refusal.value.errors) == ["confirmed"]
    assert blocks_of(clone(confirmed=True)) == there


def test_a_wall_built_after_the_preview_stops_the_clone(clone, original, district, build):
    seen = fingerprint(plan_clone(original, Destination("Copy", district, (20, 60, 5), Facing.EAST)).capture)
    build(DOOR | fill((20, 60, 5), (20, 63, 7), STONE))

    with pytest.raises(StaleRevision):
        clone(seen=seen, confirmed=True)

    assert GateStructure.objects.count() == 1


def test_an_unknown_place_gets_no_blocks(clone):
    copy = clone(anchor=(900, 64, 0))

    assert (copy.capture_status, copy.is_active) == ("PENDING", False)


def test_an_eighth_turn_needs_the_gate_to_be_built_first(clone, build):
    with pytest.raises(Invalid) as refusal:
        clone(facing=Facing.NORTH_EAST)
    assert refusal.value.findings[0].code == "NO_BLOCKS"

    diagonal = {(20 + step, y, 5 + step): PLANKS for step in range(3) for y in range(60, 64)}
    build(DOOR | diagonal)

    assert blocks_of(clone(facing=Facing.NORTH_EAST, confirmed=True)) == diagonal


def test_a_clone_cannot_share_the_cells_of_its_original(clone):
    with pytest.raises(Invalid) as refusal:
        clone(anchor=(1, 64, 0), facing=Facing.NORTH, confirmed=True)

    assert refusal.value.findings[0].code == "GATE_OVERLAP"


def test_a_raised_gate_brings_no_blocks_if_it_would_close_into_the_ground(clone, build, make_gate):
    build(DOOR | fill((10, 68, 0), (12, 71, 0), PLANKS) | fill((20, 56, 5), (20, 56, 7), STONE))
    points = {"anchor_point": (10, 68, 0), "reference_point1": (12, 68, 0), "reference_point2": (10, 68, 1)}
    raised = make_gate(name="Raised", captured_open=True, **points)

    with pytest.raises(Invalid):
        clone(source=raised)

    assert blocks_of(clone(source=raised, anchor=(20, 61, 5))) == fill((20, 57, 5), (20, 60, 7), PLANKS)


def test_the_copy_of_a_lowered_bridge_comes_down_as_built(clone, build, make_gate):
    trapdoor = "minecraft:oak_trapdoor[facing={},half=top,open=false,powered=false,waterlogged=false]"
    sides = ("north", "east", "south", "west")
    build(
        DOOR
        | {(8 + x, 64, 0): trapdoor.format(side) for x, side in enumerate(sides)}
        | fill((8, 64, -1), (11, 64, -1), PLANKS)
    )
    points = {"anchor_point": (8, 64, 0), "reference_point1": (11, 64, 0), "reference_point2": (8, 64, -1)}
    sizes = {"geometry_width": 4, "geometry_height": 1, "geometry_depth": 2}
    bridge = make_gate(name="Bridge", gate_type="DRAWBRIDGE", captured_open=True, **points, **sizes)

    animation = clone((20, 60, 5), Facing.NORTH, bridge).capture.animation

    lowered = animation.blocks(animation.duration_ticks).to_dict()
    assert [lowered[20 + x, 60, 5].state for x in range(4)] == [trapdoor.format(side) for side in sides]
