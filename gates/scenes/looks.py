"""How a block state is drawn: its colour, its parts and the grain of its faces."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from gates.blocks.catalogue import BlockType, block_type, color_of, label_of
from gates.blocks.state import is_air, parse_state
from gates.scenes.shapes import CUBE, FLAME, PANE, PLANT, SHAPES, Part, Shape

INVISIBLE_KINDS = {"barrier", "light", "moving_piston"}
LIQUID_KINDS = {"liquid", "bubble_column"}
GLASS_KINDS = {"transparent", "stained_glass", "tinted_glass", "ice", "frosted_ice", "nether_portal"}

# By a word of the id; the first match wins. The browser's shader draws them.
GRAINS = {
    "bricks": ("brick", "tile"),
    "rough": ("leaves", "cobble", "gravel", "moss"),
    "bark": ("_log", "_wood", "_stem", "_door"),
    "planks": ("planks", "oak", "spruce", "birch", "jungle", "acacia", "cherry", "mangrove", "barrel"),
    "smooth": ("banner", "glass", "water", "concrete", "smooth", "polished", "iron"),
}


@dataclass(frozen=True)
class Look:
    state: str
    body: Literal["none", "solid", "glass", "liquid"]
    parts: tuple[Part, ...]  # Each has its colour.
    grain: str = "plain"
    top: str = ""  # The colour of the upper face, if it differs.

    def to_json(self) -> dict[str, Any]:
        return {
            "state": self.state,
            "label": label_of(self.state),
            "body": self.body,
            "cube": len(self.parts) == 1 and self.parts[0][:6] == CUBE[:6],
            "parts": [
                {"box": part[:6], "color": part.color, "grain": "glow" if part.color == FLAME else self.grain}
                for part in self.parts
            ],
            "top": self.top,
        }


def _shape_of(known: BlockType) -> Shape | None:
    """Return None for a plain cube."""
    if known.full_cube or known.kind in LIQUID_KINDS:
        return None
    if known.id.endswith("_pane"):
        return PANE
    fallback = PLANT if known.transparent else None
    return next((shape for endings, shape in SHAPES if known.kind.endswith(endings)), fallback)


@lru_cache(maxsize=8192)
def look_of(state: str) -> Look:
    """Return the look of a normalized state. A block that the catalogue lacks is a grey cube."""
    known, color = block_type(state), color_of(state)
    if is_air(state) or (known and known.kind in INVISIBLE_KINDS):
        return Look(state, "none", ())
    if known is None:
        return Look(state, "solid", (CUBE._replace(color=color),))
    if known.id == "minecraft:grass_block":
        return Look(state, "solid", (CUBE._replace(color=color_of("minecraft:dirt")),), top="#53773a")

    # Files of other versions may hold values that the catalogue does not know.
    written = {k: v for k, v in parse_state(state)[1].items() if v in known.properties.get(k, ())}
    shape = _shape_of(known)
    parts = shape({"facing": "north"} | known.defaults | written) if shape else [CUBE]
    glassy = known.kind in GLASS_KINDS or shape is PANE
    return Look(
        state,
        "liquid" if known.kind in LIQUID_KINDS else "glass" if glassy else "solid",
        tuple(part._replace(color=part.color or color) for part in parts),
        next((grain for grain, words in GRAINS.items() if any(w in known.id for w in words)), "plain"),
    )
