"""What a selection mode must provide, and what the modes share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from gates.blocks.state import Block, id_of
from gates.blocks.volume import Box, Point, Points
from gates.geometry.cells import BlockSet, box_of
from gates.geometry.checks import Findings
from gates.geometry.design import Design, require_attributes
from gates.geometry.findings import Finding
from gates.geometry.lattice import Lattice, Level
from gates.geometry.survey import Survey
from gates.geometry.traits import RENAMED, is_substance
from gates.geometry.validation import Faults


class Clicks(Enum):
    """What the admin clicks in the preview to select a gate."""

    CORNERS = auto()
    HINGES = auto()
    SEED = auto()


@dataclass(frozen=True, eq=False)
class Selection:
    cells: Points
    blocks: BlockSet  # The gate's blocks among `cells`.
    unknown: Points  # Cells that must be known before the selection is complete.
    findings: list[Finding] = field(default_factory=list)


class SelectionMode(ABC):
    code: str  # As stored, and as `geometryDefinitionMode` in the API.
    label: str
    description: str  # One sentence, for its card in the wizard.
    icon: str  # One of Tabler's.
    settings: tuple[str, ...]  # Fields of the design that apply only in this mode.
    empty_message_start: str  # Starts the sentence "... only air or liquid."
    clicks: Clicks | None = None  # None: each gate type says what to click.

    def __init__(self) -> None:
        require_attributes(self, SelectionMode)

    def size(self, design: Design) -> Point | None:
        """Return the width, height and depth, if the design fixes them whatever the world holds."""
        return None

    @abstractmethod
    def lattice(self, design: Design, anchor: Point, facing: Level) -> Lattice: ...

    @abstractmethod
    def markers(self, design: Design) -> list[tuple[str, Point]]:
        """Return the points to show in the preview, with their labels."""

    @abstractmethod
    def faults(self, design: Design) -> Faults:
        """Yield (field, message) for each of its settings that is missing or does not fit."""

    @abstractmethod
    def check_limits(self, design: Design) -> None:
        """Refuse a selection that is too large, before anything is allocated."""

    @abstractmethod
    def first_cells(self, design: Design) -> Points:
        """Return the cells that it reads whatever the world holds."""

    def box(self, design: Design) -> Box:
        """Return a box around all that it may read."""
        return box_of(self.first_cells(design))

    @abstractmethod
    def select(self, design: Design, survey: Survey) -> Selection:
        """Select from the world, with the other gates at rest."""

    def check_blocks(self, design: Design, blocks: BlockSet) -> Findings:
        """Report what is wrong with the selected blocks."""
        yield from ()

    @abstractmethod
    def reshaped(self, design: Design, moved: Design, old: Lattice, new: Lattice) -> Design:
        """Adjust `moved`, a clone of `design` whose points were turned by an eighth from `old` onto `new`."""


def material_filter(design: Design) -> Callable[[Block], bool]:
    whitelist, blacklist = set(design.scan_material_whitelist), set(design.scan_material_blacklist)

    def passes(block: Block) -> bool:
        # The lists hold current ids, while an older world may hold a block under its former id.
        names = {id_of(block.state), RENAMED.get(id_of(block.state))}
        return is_substance(block) and not names & blacklist and (not whitelist or bool(names & whitelist))

    return passes
