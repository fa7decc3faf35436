"""One leaf that swings about an upright hinge, which may be at any of its columns."""

import numpy as np

from gates.blocks.volume import Points
from gates.geometry.basis import UP, Hinge
from gates.geometry.cells import BlockSet, Ints
from gates.geometry.design import Design, Motion
from gates.geometry.kinds.base import Kind
from gates.geometry.kinds.double_doors import Swing
from gates.geometry.lattice import Lattice, sign
from gates.geometry.validation import Faults


def _side_of_leaf(design: Design) -> int:
    """Return 1 if the design has the closed leaf to the right of its hinge, and -1 if to the left."""
    return -1 if design.right_door_seed_block and not design.left_door_seed_block else 1


class SingleSwing(Swing):
    """The longer arm of the leaf swings in the open direction."""

    leaf_count = 1

    def _senses(self, cells: Points, reverse: bool) -> Ints:
        return np.array([self.sense * (_side_of_leaf(self.design) if reverse else self.longer_side(cells))])

    def longer_side(self, closed: Points) -> int:
        """Return 1 if the leaf reaches further to the right of its hinge, and -1 if to the left."""
        steps = self.lattice.to_local(closed)[0] - self.lattice.to_local(self.hinges)[0]
        return sign(int(steps.min() + steps.max())) or _side_of_leaf(self.design)


class SingleDoor(Kind):
    code = "SINGLE_DOOR"
    label = "Single door"
    description = "One leaf that swings on its edge or its middle."
    drawing = "M2 21h4M18 21h4M6 21V3h12v18M6 3l8 3v16l-8-1M11 13v1.5"
    color = "indigo"
    sound = "door"
    motions = (Motion.ROTATION,)
    mover = SingleSwing
    duration_ticks = 30
    settings = ("left_door_seed_block", "right_door_seed_block")
    wording = {
        "left_door_seed_block": (
            "Hinge on the left",
            "As seen from inside. Any column will do: the middle one makes a pivot door.",
        ),
        "right_door_seed_block": (
            "Hinge on the right",
            "Give one of the two. With neither, it turns about p0 or the seed.",
        ),
    }
    seed_prompt = "Click a block in the column that the door turns about. It becomes the seed."
    mark = "The hinge"
    mark_prompt = "Click a block in the column that the door turns about. The middle one makes a pivot door."

    def hinges(self, design: Design, lattice: Lattice) -> list[Hinge]:
        return [Hinge(design.left_door_seed_block or design.right_door_seed_block or lattice.origin, UP)]

    def open_plane(self, closed: Lattice) -> Lattice:
        return Lattice.along(closed.origin, closed.normal)

    def faults(self, design: Design) -> Faults:
        # A grid says where the doorway is: toward p1.
        hinges = len([*filter(None, self.points(design))])
        if design.captured_open and (hinges == 2 or not (hinges or design.mode.size(design))):
            yield (
                "captured_open",
                "An open door could close to either side. Give either its left or its right hinge, "
                "as seen from inside.",
            )

    def open_faults(self, design: Design, opened: BlockSet) -> Faults:
        closed = self.closed_from(design, opened).cells
        if self.mover(design, closed, reverse=False).longer_side(closed) != _side_of_leaf(design):
            yield (
                "captured_open",
                "This door would close away from its doorway. Check which side its hinge is on, and whether "
                "it opens outward or inward.",
            )
