"""Selecting all the blocks that are joined to a seed."""

from collections import deque
from dataclasses import replace

import numpy as np

from gates.blocks.catalogue import label_of
from gates.blocks.volume import SECTION, UNKNOWN, Box, Point, Points, as_point
from gates.geometry.basis import lattice_of
from gates.geometry.cells import BlockSet, points_of
from gates.geometry.checks import Findings
from gates.geometry.design import MAX_CELLS, MAX_SEEDS, MAX_SIDE, Design, Mode
from gates.geometry.findings import Finding, Fix, counted, finding
from gates.geometry.lattice import HEADINGS, Lattice, Level, between, dot, sign
from gates.geometry.selection.base import Selection, SelectionMode, material_filter
from gates.geometry.survey import Survey
from gates.geometry.traits import FACES, RENAMED
from gates.geometry.validation import Faults, check_count, check_reach

SKIP, TAKE, UNSEEN = range(3)  # What the scan does with a cell. UNSEEN: no world data covers it.


class FloodFill(SelectionMode):
    code = Mode.FLOOD_FILL
    label = "Flood fill"
    description = "Any shape: all that is joined to a block that you pick."
    icon = "bucket-droplet"
    settings = (
        "seed_blocks",
        "scan_max_blocks",
        "scan_max_radius",
        "scan_plane_constraint",
        "scan_gate_plane",
    )
    empty_message_start = "The scan finds"

    def lattice(self, design: Design, anchor: Point, facing: Level) -> Lattice:
        return Lattice.along(anchor, design.kind.scan_line(design, facing), facing)

    def markers(self, design: Design) -> list[tuple[str, Point]]:
        return [("Seed", seed) for seed in design.kind.seeds(design)]

    def faults(self, design: Design) -> Faults:
        yield from design.kind.seed_faults(design)
        if len(design.seed_blocks) > MAX_SEEDS:
            yield "seed_blocks", f"Give at most {MAX_SEEDS} seeds. One for each loose part is enough."
        if design.scan_max_blocks < 1:
            yield "scan_max_blocks", "The scan must be allowed at least 1 block."
        if design.scan_max_radius < 0:
            yield "scan_max_radius", "The scan radius cannot be negative."

    def check_limits(self, design: Design) -> None:
        check_reach(design, design.kind.seeds(design))

    def first_cells(self, design: Design) -> Points:
        return points_of(design.kind.seeds(design))

    def box(self, design: Design) -> Box:
        radius = min(design.scan_max_radius, design.scan_max_blocks, MAX_SIDE)
        return Box.around(design.kind.seeds(design)).grown(radius + 1)

    def select(self, design: Design, survey: Survey) -> Selection:
        survey.settle(self.box(design))
        return _Scan(design, survey).run()

    def check_blocks(self, design: Design, blocks: BlockSet) -> Findings:
        return design.kind.check_scan(design, blocks)

    def reshaped(self, design: Design, moved: Design, old: Lattice, new: Lattice) -> Design:
        # A diagonal step is two blocks of Manhattan distance.
        return replace(moved, scan_max_radius=2 * design.scan_max_radius) if new.is_diagonal else moved


class _Scan:
    """A breadth-first scan. Plain Python: each step finds too few cells for NumPy to be faster."""

    def __init__(self, design: Design, survey: Survey) -> None:
        self.design, self.survey = design, survey
        self.seeds = list(dict.fromkeys(design.kind.seeds(design)))
        self.passes = material_filter(design)
        self.sections: dict[Point, list[int]] = {}
        self.verdicts = {UNKNOWN: UNSEEN}

        lattice = lattice_of(design)
        # The leaves of an open gate have left its line: doors stand square to it, and a bridge lies flat.
        square = design.captured_open and design.rotation_max_angle_degrees == 90
        if square:
            lattice = design.kind.open_plane(lattice)
        lowered = square and design.kind.lies_flat_when_open
        self.lattice = lattice
        self.steps = list(FACES.values())
        if lattice.is_diagonal or (not lattice.is_cardinal and 0 not in HEADINGS[design.face_direction]):
            x, z = map(sign, lattice.line)
            self.steps += [(x, 0, z), (-x, 0, -z)]
        level = design.scan_plane_constraint or (design.scan_gate_plane and lowered)
        self.heights = {seed[1] for seed in self.seeds} if level else None
        self.layers = set(map(self._layer, self.seeds)) if design.scan_gate_plane and not lowered else None

    def run(self) -> Selection:
        limit = min(self.design.scan_max_blocks, MAX_CELLS)
        taken: list[Point] = []
        unknown: list[Point] = []
        beyond: list[Point] = []
        queue, met = deque(self.seeds), set(self.seeds)
        while queue and len(taken) <= limit:
            x, y, z = cell = queue.popleft()
            verdict = self._verdict(cell)
            if verdict == SKIP:
                continue
            if not self._within_radius(cell):
                if verdict == TAKE:
                    beyond.append(cell)
            elif verdict == UNSEEN:
                unknown.append(cell)
            else:
                taken.append(cell)
                fresh = [near for a, b, c in self.steps if (near := (x + a, y + b, z + c)) not in met]
                met.update(fresh)
                queue.extend(fresh)

        blocks = self.survey.read(points_of(taken))
        if len(taken) > self.design.scan_max_blocks:
            return Selection(blocks.cells, blocks, points_of(), [self._runaway(blocks)])
        check_count(len(taken))
        findings = [self._cut_short(points_of(beyond))] if beyond else []
        return Selection(blocks.cells, blocks, points_of(unknown), findings)

    def _layer(self, cell: Point) -> int:
        offset = between(self.lattice.origin, cell)
        return dot(offset, self.lattice.minor) - self.lattice.drift(dot(offset, self.lattice.major))

    def _within_radius(self, cell: Point) -> bool:
        x, y, z = cell
        radius = self.design.scan_max_radius
        return any(abs(x - a) + abs(y - b) + abs(z - c) <= radius for a, b, c in self.seeds)

    def _verdict(self, cell: Point) -> int:
        x, y, z = cell
        site = self.survey.site
        if not site.min_y <= y <= site.max_y or (self.heights and y not in self.heights):
            return SKIP
        if self.layers and self._layer(cell) not in self.layers:
            return SKIP
        key = x // SECTION, y // SECTION, z // SECTION
        if key not in self.sections:
            self.sections[key] = site.view.read(Box.of_section(key)).cells.ravel().tolist()
        index = self.sections[key][(x % SECTION * SECTION + y % SECTION) * SECTION + z % SECTION]
        if index not in self.verdicts:
            self.verdicts[index] = TAKE if self.passes(site.view.palette[index]) else SKIP
        return self.verdicts[index]

    def _narrower(self, blocks: BlockSet) -> Fix | None:
        """Return the change most likely to keep the scan out of the building."""
        materials = self._seed_materials()
        if self._has_others(blocks):
            names = " and ".join(label_of(name).lower() for name in materials)
            whitelist = tuple(RENAMED.get(name, name) for name in materials)
            return Fix(f"Scan only {names}", {"scan_material_whitelist": whitelist})
        if not self.design.scan_gate_plane and len(np.unique(self.lattice.to_local(blocks.cells)[2])) > 1:
            return Fix("Keep the scan in the gate's plane", {"scan_gate_plane": True})
        return None

    def _runaway(self, blocks: BlockSet) -> Finding:
        return finding(
            "SCAN_LIMIT",
            f"More than {counted(self.design.scan_max_blocks)} are connected to the seed, so the scan has "
            "probably run into the wall or the floor. Whitelist the gate's materials, or raise the scan's "
            "block limit if the gate really is that large.",
            blocks.cells,
            self._narrower(blocks),
        )

    def _cut_short(self, beyond: Points) -> Finding:
        radius = self.design.scan_max_radius
        wider = Fix(f"Scan to a radius of {2 * radius or 1}", {"scan_max_radius": 2 * radius or 1})
        edge = self.survey.read(beyond)
        return finding(
            "SCAN_RADIUS",
            f"The scan stopped at its radius of {radius} although more blocks are connected, such as at "
            f"{as_point(beyond[0])}. Raise the radius if they belong to the gate; if not, whitelist the "
            "gate's materials.",
            beyond,
            # Another material at the edge means that the scan has left the gate; the same, that it is larger.
            self._narrower(edge) if self._has_others(edge) else wider,
        )

    def _seed_materials(self) -> tuple[str, ...]:
        seeds = self.survey.read(points_of(self.seeds))
        return tuple(name for name, _ in seeds.take(seeds.where(self.passes)).materials())

    def _has_others(self, blocks: BlockSet) -> bool:
        return bool(dict(blocks.materials()).keys() - self._seed_materials())
