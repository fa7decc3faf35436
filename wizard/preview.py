"""The live panel: one run of the engine gives the count, the materials, the findings and the 3D scene."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gates.blocks.catalogue import label_of
from gates.blocks.view import WorldView
from gates.blocks.volume import UNKNOWN, Box, Point, Points, as_point
from gates.errors import Invalid
from gates.geometry import Capture
from gates.geometry.design import kind_named
from gates.geometry.traits import is_substance
from gates.models import GateStructure, World
from gates.scenes.motion import motion_of
from gates.scenes.scene import Marker, make_scene
from gates.scenes.surroundings import SPAWN_COLUMN, label_at
from gates.services.design.gate_values import design_of
from gates.services.design.surveys import survey
from gates.services.values import Errors
from gates.services.worlds.links import has_folder
from gates.services.worlds.world_blocks import import_places, world_version, world_view
from wizard import single_blocks
from wizard.checking import by_entry
from wizard.entries import (
    GRID_POINTS,
    HINGES,
    Entries,
    idle_entries,
    point_in,
    point_text,
    seeds_in,
    world_in,
)
from wizard.look import Look
from wizard.models import Draft
from wizard.services import values_to_save

_MARKED = {
    **dict(zip(GRID_POINTS, ("p0", "p1", "p2"), strict=True)),
    **dict.fromkeys(HINGES, "Hinge"),  # Not left and right: from outside they are the other way round.
    "fill_anchor": "Anchor",
    "first_click": "First click",
}
MAX_SEED_MARKERS = 12
MAX_SEEDS_NAMED = 3


@dataclass
class Preview:
    """`capture` is None while `errors` keep the engine from running."""

    entries: Entries
    errors: Errors = field(default_factory=dict)
    world: World | None = None
    capture: Capture | None = None
    world_has_blocks: bool = False
    scene: dict[str, Any] | None = None
    view: WorldView = field(default_factory=WorldView.of)

    @property
    def gate_cells(self) -> Points | None:
        return self.capture.cells if self.capture else None

    @property
    def single_blocks(self) -> str:
        return single_blocks.in_words(self.entries)

    def blocks_at_points(self) -> dict[str, str]:
        """Name the block that each typed or pasted point resolves to, by the point's entry."""
        points = {name: [point_in(self.entries, name)] for name in (*GRID_POINTS, *HINGES, "fill_anchor")}
        points["seed_blocks"] = [*seeds_in(self.entries)[:MAX_SEEDS_NAMED]]
        return {name: "\n".join(map(self._block_at, filter(None, found))) for name, found in points.items()}

    def _block_at(self, point: Point) -> str:
        return f"{label_at(self.view, point)} at {point_text(point)}"

    @property
    def materials(self) -> list[dict[str, Any]]:
        """The gate's materials, each with the change that would leave it out."""
        listed = self.entries["scan_material_blacklist"]
        return [
            {
                "key": key,
                "label": label_of(key),
                "count": count,
                "without": {"scan_material_blacklist": [*listed, key]},
            }
            for key, count in (self.capture.materials if self.capture else ())
        ]


def preview_of(draft: Draft, *, selecting: bool = False, look: Look | None = None) -> Preview:
    """A click that awaits its partner is marked only while the admin is `selecting`."""
    entries, look = draft.entries, look or Look()
    preview = Preview(entries)
    shown: dict[str, Any] = {}
    try:
        gate = look.gate(values_to_save(draft), draft.gate)
        around = look.around(gate.world)
        preview.world, preview.view = gate.world, around.view()
        preview.capture = survey(gate, draft.gate, around=around)
        shown = _selection(gate, preview.capture)
    except Invalid as refusal:
        preview.errors = by_entry(refusal.errors, entries)
        preview.world = world_in(entries)
        if preview.world:
            preview.view = world_view(preview.world)

    world, markers = preview.world, _markers(entries if selecting else entries | {"first_click": ""})
    places = import_places(world) if world else []
    preview.world_has_blocks = bool(places or (world and has_folder(world)))
    if not any(shown.values()):
        shown["focus"] = _somewhere(markers, places) or (SPAWN_COLUMN if preview.world_has_blocks else None)
    preview.scene = make_scene(
        world_id=world.pk if world else None,
        world_version=world_version(world) if world else "",
        markers=markers,
        facing=entries["face_direction"],
        places=places,
        start_open=entries["captured_open"] == "true",
        **shown,
    )
    return preview


def _markers(entries: Entries) -> list[Marker]:
    idle = idle_entries(entries)
    labels = {name: kind_named(entries["gate_type"]).label_of(name, label) for name, label in _MARKED.items()}
    points = [(label, point_in(entries, name)) for name, label in labels.items() if name not in idle]
    seeds = [] if "seed_blocks" in idle else seeds_in(entries)[:MAX_SEED_MARKERS]
    return [Marker(label, point) for label, point in (*points, *(("Seed", s) for s in seeds)) if point]


def _somewhere(markers: list[Marker], places: list[tuple[str, Box]]) -> Box | None:
    """Return what to look at while nothing is selected: the import around the first point, or the newest."""
    spot = Box(markers[0].position, markers[0].position) if markers else None
    return next((box for _name, box in places if spot is None or box.overlap(spot)), spot)


def _selection(gate: GateStructure, capture: Capture) -> dict[str, Any]:
    if capture.animation:
        # Its frames stay NumPy arrays, which are written to JSON without a Python object for each change.
        shown = {"animation": capture.animation.to_json()}
        return shown | motion_of(design_of(gate), capture.snapshot, capture)
    view = world_view(gate.world)
    found = view.at(capture.cells)
    drawn = np.array([*map(is_substance, view.palette), False])[found]
    blocks = zip(capture.cells[drawn].tolist(), found[drawn].tolist(), strict=True)
    return {
        "blocks": [(as_point(cell), view.palette[index].state) for cell, index in blocks],
        "ghosts": capture.cells[found == UNKNOWN].tolist(),
        "paths": capture.paths,
    }
