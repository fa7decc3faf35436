"""A small interpreter for the commands that the pack uses. It knows the game's rules, not the pack's.

Anything that it does not know raises. It counts operations as the game does, and refuses to read or
write a block in a chunk that is not loaded.
"""

import json
import math
import re
from dataclasses import dataclass, field, replace
from zipfile import ZipFile

from gates.blocks.catalogue import catalogue
from gates.blocks.state import id_of

AIR = "minecraft:air"
LIMIT = 65_536
GAME_TAGS = {"minecraft:air": {AIR, "minecraft:cave_air", "minecraft:void_air"}}
SETBLOCK = re.compile(r"setblock (\S+ \S+ \S+) ([^{ ]+)(\{.*\})? strict")


@dataclass(eq=False)
class Entity:
    position: tuple
    type: str = "minecraft:player"
    size: tuple = (0.6, 1.8)
    gamemode: str = "survival"
    tags: set = field(default_factory=set)
    chat: list = field(default_factory=list)

    def touches(self, low, high):
        (x, y, z), (width, height) = self.position, self.size
        body = (x - width / 2, y, z - width / 2), (x + width / 2, y + height, z + width / 2)
        return all(a < d and b > c for a, b, c, d in zip(*body, low, high, strict=True))


@dataclass(frozen=True)
class Source:
    entity: Entity | None = None
    position: tuple = (0, 0, 0)
    dimension: str = "minecraft:overworld"


class Return(Exception):
    pass


def in_range(value, text):
    low, dots, high = text.partition("..")
    return value is not None and int(low or -(2**31)) <= value <= int((high if dots else low) or 2**31)


def read_pack(file):
    """Return the functions, and the tags by kind and id."""
    functions, tags = {}, {}
    with ZipFile(file) as archive:
        for path in archive.namelist():
            if found := re.fullmatch(r"data/([^/]+)/function/(.+)\.mcfunction", path):
                lines = archive.read(path).decode().splitlines()
                functions[":".join(found.groups())] = [line for line in lines if line]
            elif found := re.fullmatch(r"data/([^/]+)/tags/([^/]+)/(.+)\.json", path):
                values = json.loads(archive.read(path))["values"]
                tags[found[2], f"{found[1]}:{found[3]}"] = [value["id"] for value in values]
    return functions, tags


class Game:
    def __init__(self, blocks, *, dimension="minecraft:overworld", known=None):
        """`blocks` maps cells to a state, followed by its data if it has some."""
        self.blocks, self.dimension, self.known = dict(blocks), dimension, known or set(catalogue())
        self.entities, self.unloaded, self.enabled = [], set(), set()
        self.scores, self.storage = {}, {}
        self.operations = self.busiest = 0

    def install(self, file):
        functions, self.tags = read_pack(file)
        self.members = {}
        # The game drops a function that names a block which it lacks.
        self.functions = {
            name: lines
            for name, lines in functions.items()
            if all(id_of(found[2]) in self.known for line in lines if (found := SETBLOCK.search(line)))
        }
        self._hook("load")
        return self

    def tick(self, count=1):
        for _ in range(count):
            self._hook("tick")

    def run(self, function, entity=None):
        self._call(function, Source(entity))

    def trigger(self, player, objective):
        if allowed := (player, objective) in self.enabled:
            self.enabled.remove((player, objective))
            self.scores[objective][player] = 1
        return allowed

    def spawn(self, *position, **more):
        self.entities.append(Entity(position, **more))
        return self.entities[-1]

    def _hook(self, name):
        self.operations = 0
        for function in self.tags["function", f"minecraft:{name}"]:
            self._call(function, Source())
        assert self.operations <= LIMIT
        self.busiest = max(self.busiest, self.operations)

    def _call(self, name, source):
        self.operations += 1
        try:
            for line in self.functions.get(name, ()):
                self._command(line, source)
        except Return as result:
            return result.args[0]
        return None

    def _is(self, kind, name, wanted):
        if not wanted.startswith("#"):
            return name == wanted
        tag = wanted[1:]
        if tag.startswith("minecraft:"):
            return name in GAME_TAGS.get(tag, ()) or name.endswith("_" + tag[10:].removesuffix("s"))
        if (name, tag) not in self.members:
            self.members[name, tag] = any(self._is(kind, name, entry) for entry in self.tags[kind, tag])
        return self.members[name, tag]

    def _point(self, words, source):
        return tuple(
            base + float(word[1:] or 0) if word[0] == "~" else float(word)
            for word, base in zip(words, source.position, strict=True)
        )

    def _cell(self, words, source, *, must_be_loaded=True):
        cell = tuple(map(math.floor, self._point(words, source)))
        loaded = source.dimension == self.dimension and (cell[0] >> 4, cell[2] >> 4) not in self.unloaded
        assert loaded or not must_be_loaded, cell
        return cell if loaded else None

    def _select(self, text, source):
        if text[0] != "@":
            return [text]
        found = [source.entity] * bool(source.entity) if text[1] == "s" else list(self.entities)
        if text[1] == "a":
            found = [entity for entity in found if entity.type == "minecraft:player"]
        options = dict(re.findall(r"(\w+)=(\{.*?\}|[^,\]]+)", text)) if found else {}
        if "dx" in options:
            low = [float(options.pop(axis, at)) for axis, at in zip("xyz", source.position, strict=True)]
            high = [
                start + float(options.pop(f"d{axis}")) + 1 for axis, start in zip("xyz", low, strict=True)
            ]
            found = [e for e in found if source.dimension == self.dimension and e.touches(low, high)]
        limit = int(options.pop("limit", len(found)))
        for key, value in options.items():
            found = [e for e in found if self._has(e, key, value.lstrip("!")) != value.startswith("!")]
        return found[:limit]

    def _has(self, entity, key, value):
        if key == "scores":
            objective, wanted = value[1:-1].split("=")
            return in_range(self.scores[objective].get(entity), wanted)
        if key == "type":
            return self._is("entity_type", entity.type, value)
        return value in {"tag": entity.tags, "gamemode": [entity.gamemode]}[key]

    def _test(self, words, source):
        """Return whether a condition holds, and how many words it has."""
        match words:
            case ["score", holder, objective, "matches", wanted, *_]:
                return in_range(self.scores[objective].get(holder), wanted), 5
            case ["score", holder, objective, "=", other, its, *_]:
                value = self.scores[objective].get(holder)
                return value is not None and value == self.scores[its].get(other), 6
            case ["block", x, y, z, wanted, *_]:
                there = self.blocks.get(self._cell((x, y, z), source), AIR)
                return self._is("block", id_of(there.partition("{")[0]), wanted), 5
            case ["loaded", x, y, z, *_]:
                return self._cell((x, y, z), source, must_be_loaded=False) is not None, 4
            case ["entity", selector, *_]:
                return bool(self._select(selector, source)), 2
            case ["function", name, *_]:
                result = self._call(name, source)
                assert result is not None, f"{name} returns nothing"
                return bool(result), 2
        raise NotImplementedError(words)

    def _execute(self, words, source):
        self.operations += 1
        match words:
            case ["run", *rest]:
                self._command(" ".join(rest), source)
            case ["if" | "unless" as sense, *rest]:
                holds, length = self._test(rest, source)
                if holds == (sense == "if"):
                    self._execute(rest[length:], source)
            case ["store", "success", "score", holder, objective, "if", *rest]:
                holds, length = self._test(rest, source)
                assert length == len(rest)
                self.operations += 1
                self.scores[objective][holder] = int(holds)
            case ["in", dimension, *rest]:
                self._execute(rest, replace(source, dimension=dimension))
            case ["as", selector, *rest]:
                for entity in self._select(selector, source):
                    self._execute(rest, replace(source, entity=entity))
            case ["at", "@s", *rest]:
                self._execute(rest, replace(source, position=source.entity.position))
            case ["align", "xyz", *rest]:
                self._execute(rest, replace(source, position=tuple(map(math.floor, source.position))))
            case ["positioned", x, y, z, *rest]:
                self._execute(rest, replace(source, position=self._point((x, y, z), source)))
            case _:
                raise NotImplementedError(words)

    def _command(self, line, source):
        words = line.split(" ")
        if words[0] == "execute":
            return self._execute(words[1:], source)
        self.operations += words[0] != "function"
        match words:
            case ["function", name]:
                return self._call(name, source)
            case ["return", "run", *rest]:
                raise Return(self._command(" ".join(rest), source) or 0)
            case ["return", value]:
                raise Return(0 if value == "fail" else int(value))
            case ["setblock", *_]:
                at, state, data = SETBLOCK.fullmatch(line).groups()
                cell = self._cell(at.split(), source)
                self.blocks[cell] = state + (data or "")
                if state == AIR:
                    del self.blocks[cell]
            case ["scoreboard", "objectives", "add", name, "dummy" | "trigger"]:
                self.scores.setdefault(name, {})
            case ["scoreboard", "objectives", "remove", name]:
                self.scores.pop(name, None)
                self.enabled = {pair for pair in self.enabled if pair[1] != name}
            case ["scoreboard", "players", verb, holders, objective, *rest]:
                for holder in self._select(holders, source):
                    self._score(verb, holder, objective, rest)
            case ["tag", selector, "add" | "remove" as verb, tag]:
                for entity in self._select(selector, source):
                    (entity.tags.add if verb == "add" else entity.tags.discard)(tag)
            case ["tp", "@s", *at]:
                source.entity.position = self._point(at, source)
            case ["data", "modify", "storage", name, key, "set", "value", value]:
                self.storage[name, key] = value
            case ["data", "modify", "storage", name, key, "set", "from", "entity", selector, "Pos"]:
                self.storage[name, key] = str(list(self._select(selector, source)[0].position))
            case ["tellraw", selector, *rest]:
                parts = json.loads(" ".join(rest))["extra"]
                text = "".join(
                    part.get("text") or self.storage[part["storage"], part["nbt"]] for part in parts
                )
                for entity in self._select(selector, source):
                    entity.chat.append(text)
            case _:
                raise NotImplementedError(line)
        return 1

    def _score(self, verb, holder, objective, rest):
        scores = self.scores[objective]
        match verb, rest:
            case "set", [value]:
                scores[holder] = int(value)
            case "add" | "remove", [value]:
                scores[holder] = scores.get(holder, 0) + int(value) * (1 if verb == "add" else -1)
            case "operation", ["=", other, its]:
                scores[holder] = self.scores[its][other]
            case "reset", []:
                scores.pop(holder, None)
                self.enabled.discard((holder, objective))
            case "enable", []:
                scores.setdefault(holder, 0)
                self.enabled.add((holder, objective))
            case _:
                raise NotImplementedError(verb)
