"""Which cells a design selects: a plane grid, or a flood fill."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from gates.blocks.catalogue import label_of
from gates.blocks.state import Block, id_of
from gates.blocks.volume import SECTION, UNKNOWN, Box, Point, Points, as_point
from gates.geometry.basis import lattice_of, seeds_of
from gates.geometry.cells import BlockSet, box_of, points_of
from gates.geometry.design import MAX_CELLS, MAX_SIDE, Design, GateType, Mode
from gates.geometry.findings import Finding, Fix, counted, finding
from gates.geometry.lattice import HEADINGS, Lattice, between, dot, sign
from gates.geometry.survey import Survey
from gates.geometry.traits import FACES, RENAMED, is_substance
from gates.geometry.validation import check_count

SKIP, TAKE, UNSEEN = range(3)


@dataclass(frozen=True, eq=False)
class Selection:
    cells: Points
    blocks: BlockSet  # The gate's blocks among `cells`.
    unknown: Points  # Cells that must be known before the selection is complete.
    findings: list[Finding] = field(default_factory=list)


def select(design: Design, survey: Survey) -> Selection:
    """Select from the world, with the other gates at rest."""
    if design.geometry_definition_mode == Mode.FLOOD_FILL:
        survey.settle(fill_box(design))
        return _Fill(design, survey).run()
    cells = grid_cells(design)
    survey.settle(box_of(cells))
    world = survey.read(cells)
    return Selection(cells, world.take(world.where(_filter_of(design))), cells[world.indices == UNKNOWN])


def grid_cells(design: Design) -> Points:
    lattice = lattice_of(design)
    p2 = design.reference_point2 or lattice.origin
    side = sign(dot(between(lattice.origin, p2), lattice.normal))
    downward = side == 0 and p2[1] < lattice.origin[1]
    sizes = design.geometry_height, design.geometry_width, design.geometry_depth
    up, step, layer = np.indices(sizes).reshape(3, -1)
    return lattice.to_world(step, -up if downward else up, layer * (side or 1))


def fill_box(design: Design) -> Box:
    """Return the box in which a fill that stays within its limits looks."""
    return Box.around(seeds_of(design)).grown(
        min(design.scan_max_radius, design.scan_max_blocks, MAX_SIDE) + 1
    )


def _filter_of(design: Design) -> Callable[[Block], bool]:
    whitelist, blacklist = set(design.scan_material_whitelist), set(design.scan_material_blacklist)

    def passes(block: Block) -> bool:
        # The pickers offer today's names, while an older world holds yesterday's.
        names = {id_of(block.state), RENAMED.get(id_of(block.state))}
        return is_substance(block) and not names & blacklist and (not whitelist or bool(names & whitelist))

    return passes


class _Fill:
    """A breadth-first scan. Plain Python: a thin leaf's waves are too short for NumPy to pay."""

    def __init__(self, design: Design, survey: Survey) -> None:
        self.design, self.survey = design, survey
        self.seeds = list(dict.fromkeys(seeds_of(design)))
        self.passes = _filter_of(design)
        self.sections: dict[Point, list[int]] = {}
        self.verdicts = {UNKNOWN: UNSEEN}

        lattice = lattice_of(design)
        # The leaves of an open gate have left its line: doors stand square to it, and a bridge lies flat.
        square = design.captured_open and design.rotation_max_angle_degrees == 90
        if square and design.gate_type == GateType.DOUBLE_DOORS:
            lattice = Lattice.along(lattice.origin, lattice.normal)
        lowered = square and design.gate_type == GateType.DRAWBRIDGE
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
