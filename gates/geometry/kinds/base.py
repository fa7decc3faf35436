"""What a gate type must say about itself, and what it may do in its own way."""

from collections.abc import Mapping
from types import MappingProxyType

from gates.blocks.volume import Point
from gates.geometry.as_built import ending_as_built
from gates.geometry.basis import Hinge
from gates.geometry.cells import BlockSet
from gates.geometry.checks import Findings
from gates.geometry.design import (
    OPEN_DIRECTIONS,
    POINT_SETTINGS,
    Design,
    Mode,
    Motion,
    OpenDirection,
    require_attributes,
)
from gates.geometry.lattice import Lattice, Level, clockwise
from gates.geometry.motion import Mover
from gates.geometry.selection import Clicks
from gates.geometry.survey import Survey
from gates.geometry.sweep import Bundle, Sweep
from gates.geometry.validation import Faults


class Kind:
    code: str  # As stored, and as `gateType` in the API.
    label: str
    description: str  # One sentence, for its card in the wizard.
    drawing: str  # Its picture: an SVG path, drawn as an outline on a 24 x 24 grid.
    color: str  # One of Tabler's.
    sound: str  # What it sounds like in the game: "portcullis", "trap", "drawbridge" or "door".

    motions: tuple[Motion, ...]  # The first is the default.
    mover: type[Mover]  # How its blocks move.
    duration_ticks: int  # The default.
    mode: str = Mode.PLANE_GRID  # The recommended selection mode.
    settings: tuple[str, ...] = ()  # Fields of the design that apply only to the types that list them.
    ignored_settings: tuple[str, ...] = ()  # Fields that other types have, and that do nothing here.
    # A label and a hint for each setting that means something of its own in this type.
    wording: Mapping[str, tuple[str, str]] = MappingProxyType({})
    found_as = ""  # What the finder calls the shapes that it offers as this type. The first such type wins.
    lies_flat_when_open = False
    flat_side = OpenDirection.OUTWARD  # Where it then lies, as seen from its doorway.

    # How the admin points it out for a flood fill.
    clicks = Clicks.SEED
    seed_prompt = "Click any block of the gate. It becomes the seed."

    # What one more click can place, as its left or right point, and the words that ask for it.
    mark = mark_prompt = ""

    def __init__(self) -> None:
        require_attributes(self, Kind)

    @property
    def icon(self) -> str:
        """The name of its drawing for the `icon` tag."""
        return f"gate-{self.code.lower().replace('_', '-')}"

    def label_of(self, setting: str, usual: str) -> str:
        return self.wording[setting][0] if setting in self.wording else usual

    def directions(self, motion: Motion) -> tuple[OpenDirection, ...]:
        return OPEN_DIRECTIONS[motion]

    def default_direction(self, motion: Motion) -> OpenDirection:
        return self.directions(motion)[0]

    # Moving

    def sweep(self, mover: Mover, closed: BlockSet) -> Sweep:
        """Return every frame in an empty world. A gate that bends builds this with `sweep_of_poses`."""
        return Bundle(mover, closed).sweep()

    def sweep_to(self, mover: Mover, closed: BlockSet, built: BlockSet) -> Sweep:
        """Return the sweep of a gate that was built open, which must end exactly in that pose."""
        return ending_as_built(mover, self.sweep(mover, closed), built)

    def closed_from(self, design: Design, opened: BlockSet) -> BlockSet:
        """Return the closed pose of a gate that was built open: the reverse of `sweep`."""
        return Bundle(self.mover(design, opened.cells, reverse=True), opened).moved()

    def hinges(self, design: Design, lattice: Lattice) -> list[Hinge]:
        return []

    def reshaped(self, moved: Design, lattice: Lattice) -> Design:
        """Adjust a clone that was turned by an eighth, onto `lattice`."""
        return moved

    # Fittings, such as chains, belong to the gate but do not move as its leaf does.

    def with_fittings(self, design: Design, survey: Survey, selected: BlockSet) -> BlockSet:
        """Return the selected blocks, and the fittings that the world holds on them."""
        return selected

    def leaf(self, design: Design, blocks: BlockSet) -> BlockSet:
        """Return a pose without its fittings."""
        return blocks

    # Checking

    def faults(self, design: Design) -> Faults:
        """Yield (field, message) for each of its settings that does not fit. Points may be missing."""
        yield from ()

    def line_faults(self, design: Design, lattice: Lattice) -> Faults:
        """Yield the faults that show only once the points are sound, and the gate's line is known."""
        yield from ()

    def open_faults(self, design: Design, opened: BlockSet) -> Faults:
        """Yield the reasons why the blocks of a gate that was built open have no one closed pose."""
        yield from ()

    def points(self, design: Design) -> list[Point | None]:
        """Return the points among its own settings."""
        return [getattr(design, name) for name in self.settings if name in POINT_SETTINGS]

    # In a flood fill

    def seeds(self, design: Design) -> list[Point]:
        """Return where the scan starts: the seeds and its own points, or else the hinges of doors."""
        hinges = design.left_door_seed_block, design.right_door_seed_block
        return [*design.seed_blocks, *filter(None, self.points(design))] or [*filter(None, hinges)]

    def seed_faults(self, design: Design) -> Faults:
        if not self.seeds(design):
            yield "seed_blocks", "Give at least one block of the gate for the scan to start from."

    def scan_line(self, design: Design, facing: Level) -> Level:
        """Return the direction in which the closed gate runs."""
        return clockwise(facing)

    def open_plane(self, closed: Lattice) -> Lattice:
        """Return the upright plane in which to scan for a gate that was built open by a quarter turn."""
        return closed

    def check_scan(self, design: Design, blocks: BlockSet) -> Findings:
        """Report what is wrong with the blocks that the scan found."""
        yield from ()
