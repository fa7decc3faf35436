"""Turning block states. The rules go by property, so they hold for every block that has one."""

from functools import lru_cache

from gates.geometry.traits import (
    CACHED_STATES,
    FACES,
    MOUNTS,
    OPPOSITE,
    properties_of,
    restated,
    type_of,
)

Turn = dict[str, str]  # Where each face ends up.
Properties = dict[str, str]

COMPASS = ("north", "east", "south", "west")
AXIS_FACES = {"x": "east", "y": "up", "z": "south"}
AXES = {face: axis for axis, end in AXIS_FACES.items() for face in (end, OPPOSITE[end])}
HALF_FACES = {"top": "up", "bottom": "down"}
HALVES = {face: half for half, face in HALF_FACES.items()}
MOUNTED = {face: mount for mount, face in MOUNTS.items()}
# A block with one of these has a direction that only makes sense standing up.
UPRIGHT_ONLY = ("rotation", "shape", "half", "north", "attachment")


def _turn_through(ring: tuple[str, ...], quarters: int) -> Turn:
    return {face: face for face in FACES} | {face: ring[(i + quarters) % 4] for i, face in enumerate(ring)}


def _words(value: str, turn: Turn) -> str:
    return "_".join(turn.get(word, word) for word in value.split("_"))


@lru_cache(maxsize=CACHED_STATES)
def turn_state(state: str, quarters: int) -> str:
    """Turn a state clockwise about an upright axis. A block that the catalogue lacks stays as it is."""
    known = type_of(state)
    if known is None or quarters % 4 == 0:
        return state
    turn, properties = _turn_through(COMPASS, quarters), properties_of(state)
    changes: Properties = {}
    for name, value in properties.items():
        if name not in known.properties:
            continue
        if name in COMPASS:
            changes[turn[name]] = value
        elif value not in known.properties[name]:
            continue
        elif name == "axis":
            changes[name] = AXES[turn[AXIS_FACES[value]]]
        elif name == "rotation":
            changes[name] = str((int(value) + 4 * quarters) % 16)
        elif name in ("facing", "orientation", "shape"):
            # A rail's two ends have one legal order; a stair's shape names no face and so stays.
            words = _words(value, turn)
            changes[name] = words if words in known.properties[name] else "_".join(words.split("_")[::-1])
    return restated(state, changes)


@lru_cache(maxsize=CACHED_STATES)
def tip_state(state: str, toward: str, quarters: int) -> str | None:
    """Turn a state about a level axis, each quarter taking up to `toward`. None if no state fits."""
    known = type_of(state)
    if known is None or quarters % 4 == 0:
        return state
    turn = _turn_through(("up", toward, "down", OPPOSITE[toward]), quarters)
    # A value from another version of the game reads as the default, as it does in the game.
    written = properties_of(state)
    properties = known.defaults | {k: v for k, v in written.items() if v in known.properties.get(k, ())}
    changes = _tipped(properties, known.properties, turn)
    if changes is None or any(value not in known.properties[name] for name, value in changes.items()):
        return None
    return restated(state, changes)


def _tipped(properties: Properties, legal: dict[str, list[str]], turn: Turn) -> Properties | None:
    if properties.get("half") in HALF_FACES:
        return _tipped_trapdoor(properties, turn) if "open" in properties else _tipped_stair(properties, turn)
    if "face" in properties:
        return _tipped_button(properties, turn)
    if "axis" in properties:
        return {"axis": AXES[turn[AXIS_FACES[properties["axis"]]]]}
    if "down" in properties:
        return {turn[face]: properties[face] for face in FACES}
    for name in ("facing", "orientation", "vertical_direction"):
        if name in properties:
            upright_only = set(legal[name]) == set(COMPASS)
            return None if upright_only else {name: _words(properties[name], turn)}
    if properties.get("type") in HALF_FACES:
        return {"type": HALVES.get(turn[HALF_FACES[properties["type"]]], "")}
    if "hanging" in properties:
        flipped = "false" if properties["hanging"] == "true" else "true"
        return {"hanging": flipped} if turn["up"] == "down" else None
    return None if any(name in properties for name in UPRIGHT_ONLY) else {}


def _tipped_stair(properties: Properties, turn: Turn) -> Properties | None:
    back, base = turn[properties["facing"]], turn[HALF_FACES[properties["half"]]]
    if back in HALVES:
        back, base = base, back
    return {"facing": back, "half": HALVES[base]} if base in HALVES else None


def _tipped_trapdoor(properties: Properties, turn: Turn) -> Properties:
    """A trapdoor is a plate on one face, hinged at another."""
    plate, hinge = turn[HALF_FACES[properties["half"]]], turn[OPPOSITE[properties["facing"]]]
    if properties["open"] == "true":
        plate, hinge = hinge, plate
    if plate in HALVES:
        return {"open": "false", "half": HALVES[plate], "facing": OPPOSITE[hinge]}
    return {"open": "true", "half": HALVES.get(hinge, properties["half"]), "facing": OPPOSITE[plate]}


def _tipped_button(properties: Properties, turn: Turn) -> Properties:
    facing = properties["facing"]
    mount, top = (
        (MOUNTS[properties["face"]], facing) if properties["face"] in MOUNTS else (OPPOSITE[facing], "up")
    )
    if turn[mount] in MOUNTED:
        return {"face": MOUNTED[turn[mount]], "facing": turn[top]}
    return {"face": "wall", "facing": OPPOSITE[turn[mount]]}
