"""Block states, written `minecraft:name[a=1,b=2]` with the properties sorted by name."""

import re
from collections.abc import Mapping
from typing import NamedTuple

MAX_STATE_LENGTH = 500
AIR_IDS = frozenset(f"minecraft:{name}" for name in ("air", "cave_air", "void_air", "structure_void"))

_PROPERTY = r"[a-z0-9_]+=[a-z0-9_.+-]+"
_STATE = re.compile(
    rf"(?:([a-z0-9_.-]{{1,64}}):)?([a-z0-9_./-]{{1,190}})(?:\[({_PROPERTY}(?:,{_PROPERTY})*)?\])?"
)
_PADDING = re.compile(r"^ +| +$| +(?=[][,=])|(?<=[\[,=]) +")


class StateError(ValueError):
    """The text is not a block state."""


class Block(NamedTuple):
    """What a cell holds: a state, and the SNBT of its block entity if it has one."""

    state: str
    entity: str = ""


AIR = Block("minecraft:air")


def parse_state(text: str) -> tuple[str, dict[str, str]]:
    """Split a state into its namespaced id and its properties."""
    match = _STATE.fullmatch(_PADDING.sub("", text)) if len(text) <= MAX_STATE_LENGTH else None
    if match is None:
        raise StateError(
            f"{text[:80]!r} is not a block state. Write it like minecraft:oak_stairs[facing=north]."
        )
    namespace, name, listed = match.groups()
    pairs = (pair.split("=") for pair in listed.split(",")) if listed else ()
    return f"{namespace or 'minecraft'}:{name}", {pair[0]: pair[1] for pair in pairs}


def format_state(block_id: str, properties: Mapping[str, str]) -> str:
    """Write an id and its properties as a state."""
    listed = ",".join(f"{name}={value}" for name, value in sorted(properties.items()))
    return f"{block_id}[{listed}]" if listed else block_id


def normalize_state(text: str) -> str:
    """Return the one spelling of a state. No property is added or dropped."""
    return format_state(*parse_state(text))


def id_of(state: str) -> str:
    """Return the id of a normalized state."""
    return state.partition("[")[0]


def is_air(state: str) -> bool:
    return id_of(state) in AIR_IDS
