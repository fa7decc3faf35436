"""Whether blocks that did not come from a world really stand in it."""

from dataclasses import dataclass

from gates.blocks.volume import UNKNOWN, Points
from gates.geometry import BlockSet, gives_way
from gates.geometry.survey import same_ids
from gates.geometry.traits import must_stay
from gates.models import GateCapture, GateStructure, World
from gates.services.design.gates import update_gate
from gates.services.preparing import prepared
from gates.services.worlds.world_blocks import world_view
from gates.services.writes import Actor


@dataclass(frozen=True, eq=False)
class Footing:
    """The cells of a pose, by what the world holds in them."""

    standing: Points  # The pose's own material, or a chest or the like, which the fallback stands for.
    empty: Points
    taken: Points  # Another solid block.
    unknown: Points

    @property
    def total(self) -> int:
        return len(self.standing) + len(self.empty) + len(self.taken) + len(self.unknown)

    @property
    def parts(self) -> list[tuple[str, Points]]:
        parts = {
            "stand there": self.standing,
            "are missing": self.empty,
            "meet another block": self.taken,
            "lie where the world is unknown": self.unknown,
        }
        return [(words, cells) for words, cells in parts.items() if len(cells)]


def footing_of(world: World, pose: BlockSet) -> Footing:
    view = world_view(world)
    found = BlockSet(pose.cells, view.at(pose.cells), view.palette)
    unknown, empty = found.indices == UNKNOWN, found.where(gives_way)
    standing = same_ids(found, pose) | found.where(must_stay)
    rows = standing, empty & ~standing, ~(standing | empty | unknown), unknown
    return Footing(*(pose.cells[chosen] for chosen in rows))


def rest_pose(capture: GateCapture) -> BlockSet:
    """Return a gate's blocks as they stood when they were captured."""
    return capture.animation.blocks(capture.duration_ticks) if capture.captured_open else capture.snapshot


def built_over(gate: GateStructure) -> str:
    """Return why a gate must be inactive, if the world has put some of its cells to another use."""
    capture, world = gate.capture, gate.world
    if capture is None or not gate.is_active:
        return ""
    # Not by the capture's row, which the same write may have added.
    key = built_over, world.pk, capture.animation_id, capture.captured_open
    taken = prepared(key, lambda: len(footing_of(world, rest_pose(capture)).taken))
    if not taken:
        return ""
    return f"{gate.name} is inactive: other blocks stand in {taken:,} of its cells. Check them first."


def hold_if_built_over(gate: GateStructure, *, actor: Actor) -> str:
    """Deactivate a gate that is `built_over`. Returns what to tell the admin."""
    if caution := built_over(gate):
        update_gate(gate.pk, {"is_active": False}, actor=actor)
    return caution
