"""A gate that slides straight up, down or aside."""

from gates.geometry.design import GateType, Motion
from gates.geometry.kinds.base import Kind
from gates.geometry.motion import Slide


class Sliding(Kind):
    code = GateType.SLIDING
    label = "Sliding gate"
    description = "A portcullis, or a wall that slides aside."
    drawing = "M3 21V4h18v17M8 4v13M12 4v13M16 4v13M3 8.5h18M3 13h18"
    color = "blue"
    sound = "portcullis"
    motions: tuple[Motion, ...] = (Motion.VERTICAL, Motion.LATERAL)
    mover = Slide
    found_as = "portcullis"
    duration_ticks = 60
    settings = ("fill_doorway", "retracts")
