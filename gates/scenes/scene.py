"""The data that a page hands to the 3D preview."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gates.blocks.volume import Box, Point, as_point
from gates.scenes.looks import look_of

MARKER_COLORS = {"p0": "#d92d2d", "p1": "#15803d", "p2": "#2563eb"}
OTHER_MARKERS = "#a85a06"


@dataclass(frozen=True)
class Marker:
    label: str
    position: Point
    color: str = ""

    def to_json(self) -> dict[str, Any]:
        color = self.color or MARKER_COLORS.get(self.label, OTHER_MARKERS)
        return {"label": self.label, "position": as_point(self.position), "color": color}


def _standing_still(blocks: Iterable[tuple[Point, str]]) -> dict[str, Any]:
    """Write blocks as an animation without frames."""
    palette: dict[str, int] = {}
    closed = [[*as_point(point), palette.setdefault(state, len(palette))] for point, state in blocks]
    return {"anchor": [0, 0, 0], "durationTicks": 0, "palette": list(palette), "closed": closed, "frames": []}


def _playable(animation: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **{key: animation[key] for key in ("anchor", "durationTicks", "closed", "frames")},
        "beneath": animation.get("beneath", []),
        "tickRate": animation.get("tickRate", 1),
        "palette": [look_of(state).to_json() for state in animation["palette"]],
    }


def make_scene(
    *,
    world_id: int | None = None,
    world_version: str = "",
    animation: Mapping[str, Any] | None = None,
    blocks: Iterable[tuple[Point, str]] = (),
    ghosts: Iterable[Point] = (),
    markers: Sequence[Marker] = (),
    paths: Iterable[Sequence[Sequence[float]]] = (),
    unhindered: Mapping[str, Any] | None = None,
    focus: Box | None = None,
    facing: str = "north",
    places: Iterable[tuple[str, Box]] = (),
    start_open: bool = False,
) -> dict[str, Any]:
    """Describe what to show. No block of the world is read: the browser asks for those when it lacks them.

    `blocks` are shown when there is no `animation`. `paths` and `unhindered` come from `motion_of`.
    `world_version` must change when the world's blocks do.
    """
    motion = animation or _standing_still(blocks)
    unknown = [as_point(ghost) for ghost in ghosts]
    if animation:
        cells = [as_point(corner) for corner in (unhindered or animation)["bounds"].values()]
    else:
        cells = [as_point(row[:3]) for row in motion["closed"]]
    # Markers count only when they are alone: one mistyped point must not push the gate out of sight.
    shown = cells + unknown or [as_point(marker.position) for marker in markers]
    focus = focus or (Box.around(shown) if shown else None)
    return {
        "worldId": world_id,
        "worldVersion": world_version,
        "focus": focus.to_json() if focus else None,
        "facing": facing,
        "gate": _playable(motion),
        "unhindered": _playable(unhindered) if unhindered else None,
        "paths": list(paths),
        "startOpen": start_open,
        "ghosts": unknown,
        "markers": [marker.to_json() for marker in markers],
        "places": [{"label": label, "box": box.to_json()} for label, box in places],
    }
