"""Rewrites the spellings that Datapack Sandbox lacks or gets wrong. It knows nothing of gates."""

import re
from itertools import product

from tests.game.errors import Unsupported
from tests.game.reader import namespaced

AWAY = "shim.away"  # The sandbox cannot remove a player, so every selector passes over this tag.
NEVER = ["if", "score", "#never", "shim", "matches", "1"]
TO_SCHEDULE = "shim:schedule "  # Said in chat. The sandbox's own clock also ticks for each typed command.
# The sandbox looks for an entity's feet in a box, and the game for its body. So a box grows by a player's
# half width and height, just short of each, in numbers that add up exactly.
BODY = {"x": 19 / 64, "y": 115 / 64, "z": 19 / 64}
PIECE = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^"'\[\]{} ,]+|.""")
SELECTOR = re.compile(r"@[aenprs](\[.*\])?")


def split(text, separator=" "):
    """Split, but not within quotes or brackets."""
    words, depth = [""], 0
    for piece in PIECE.findall(text):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == separator and not depth:
            words.append("")
        else:
            words[-1] += piece
    return words


def _options(selector):
    return [option.split("=", 1) for option in split(selector[3:-1], ",") if option]


def _is_box(keys):
    return bool({"dx", "dy", "dz"} & set(keys))


def _cells(words):
    """Return the cells between two corners, each as the text of its coordinates."""
    axes = []
    for one, other in zip(words[:3], words[3:6], strict=True):
        mark = "~" * (one[0] == "~")
        if not all(re.fullmatch(r"~(-?\d+)?" if mark else r"-?\d+", end) for end in (one, other)):
            raise Unsupported(f"The shim cannot list the cells of {' '.join(words)}")
        low, high = sorted(int(end.lstrip("~") or 0) for end in (one, other))
        axes.append([f"{mark}{at}" for at in range(low, high + 1)])
    return [" ".join(cell) for cell in product(*axes)]


def _rounding_down(score, storage, path, scale="1"):
    """Read a list's item, such as a coordinate. The game rounds it down, and the sandbox toward zero."""
    get, is_low = f"run data get storage {storage} {path}", f"execute if score {score} matches -1000000..0"
    return [
        f"execute store result score {score} {get} {scale}",
        f"{is_low} store result score #fine shim {get} {float(scale) * 1024}",
        "scoreboard players set #steps shim 1024",
        f"{is_low} run scoreboard players operation #fine shim /= #steps shim",
        f"{is_low} run scoreboard players operation {score} = #fine shim",
    ]


class Shim:
    def __init__(self, game):
        self.game = game
        self.names = {}  # Of the functions that it has made, by their lines.
        self.unsent = {}  # Those functions' lines, by name.
        self.entity_tags = set()  # Of types. The driver gives their members a tag of the same name.

    def function(self, lines):
        # Without a `return`, the sandbox takes a function to have succeeded.
        return [*(new for line in lines for new in self.line(line)), "return fail"]

    def line(self, line):
        """Return the lines that do in the sandbox what this one does in the game."""
        before = []
        words = self._command(split(line.removeprefix("$")), before, wants_result=False)
        return ["$" * (line[0] == "$" and "$(" in text) + text for text in (*before, " ".join(words))]

    def _call(self, lines):
        lines = tuple(lines)
        if any("$(" in line for line in lines):
            raise Unsupported(f"The shim cannot rewrite a macro line into: {lines[0]}")
        if lines not in self.names:
            self.names[lines] = name = f"shim:made/{len(self.names)}"
            self.unsent[name] = lines
        return ["function", self.names[lines]]

    def _command(self, words, before, wants_result):
        match words:
            case ["execute", "if", "blocks", *rest, "masked"] if wants_result and rest[:3] == rest[6:]:
                # A comparison with itself is how packs count what is not air.
                return self._call(
                    self._counting(f"unless block {cell} minecraft:air" for cell in _cells(rest))
                )
            case [
                "execute",
                "store",
                "result",
                "score",
                who,
                name,
                "run",
                "data",
                "get",
                "storage",
                *what,
            ] if what[1:] and what[1].endswith("]") and "$(" not in " ".join(words):
                return self._call(_rounding_down(f"{who} {name}", *what))
            case ["scoreboard", "players", "add" | "remove", who, name, _] if wants_result and who[0] == "#":
                # The sandbox answers with the number of holders, and the game with the new score.
                return self._call([" ".join(words), f"return run scoreboard players get {who} {name}"])
            case ["bossbar", "set", _, "players"]:
                return [*words, f"@a[tag={AWAY},tag=!{AWAY}]"]
            case ["particle", name, *rest]:  # The sandbox takes no options.
                return ["particle", name.partition("{")[0], *map(self._selector, rest)]
            case ["execute", *rest]:
                return self._execute(rest, before, wants_result)
            case ["return", "run", *rest]:
                return ["return", "run", *self._command(rest, before, wants_result=True)]
            case ["function", name, *arguments]:
                if arguments and arguments[0][0] == "{":
                    before.append(f"data modify storage shim:call arguments set value {arguments[0]}")
                    arguments = ["with", "storage", "shim:call", "arguments"]
                if name[0] == "#":
                    members = self.game.functions.named(namespaced(name))
                    return self._call(" ".join(["function", one, *arguments]) for one in members)
                words = ["function", name, *arguments]
            case ["fill", *rest] if wants_result or (rest[7:8] == ["replace"] and rest[8:]):
                return self._fill(rest, wants_result)
            case ["clone", *rest] if wants_result and rest[:3] == rest[6:9] and "filtered" in rest:
                # A clone onto itself is how packs count blocks.
                wanted = rest[rest.index("filtered") + 1]
                return self._call(self._counting(f"if block {cell} {wanted}" for cell in _cells(rest)))
            case ["fill" | "clone", *_]:  # It updates no blocks anyway.
                return [word for word in words if word != "strict"]
            case ["advancement", verb, "@s", *rest]:  # Here the sandbox forgets who `@s` is.
                line = " ".join(["advancement", verb, "@a[tag=shim.self]", *rest])
                return self._call(["tag @s add shim.self", line, "tag @s remove shim.self"])
            case ["schedule", *_]:
                return ["say", TO_SCHEDULE + " ".join(words)]
            case ["time", "query", "gametime"]:
                return ["scoreboard", "players", "get", "#gametime", "shim"]
            case ["say", *_]:
                return words
        return list(map(self._selector, words))

    def _counting(self, tests, then=()):
        return [
            "scoreboard players set #count shim 0",
            *(f"execute {test} run scoreboard players add #count shim 1" for test in tests),
            *then,
            "execute if score #count shim matches 0 run return fail",
            "return run scoreboard players get #count shim",
        ]

    def _fill(self, words, wants_result):
        block, cells = words[6], _cells(words)
        wanted = "#minecraft:air" if words[7:8] == ["keep"] else words[8] if words[8:] else None
        tests = {cell: f"if block {cell} {wanted} " if wanted else "" for cell in cells}
        lines = [f"execute {tests[cell]}run setblock {cell} {block} strict" for cell in cells]
        changing = (f"{tests[cell]}unless block {cell} {block}" for cell in cells)
        return self._call(self._counting(changing, lines) if wants_result else lines)

    def _execute(self, words, before, wants_result):
        end = words.index("run") if "run" in words else len(words)
        head, rest, steps = words[:end], words[end + 1 :], []
        if not rest and "store" in head:  # The sandbox stores only what follows `run`.
            last = max(at for at, word in enumerate(head) if word in ("if", "unless"))
            head, rest = head[:last], ["execute", *head[last:]]
        wants_result |= "store" in head
        while head:
            step, count = self._step(head, is_last=lambda count, left=head: not rest and count == len(left))
            steps += step
            head = head[count:]
        return ["execute", *steps, *(["run", *self._command(rest, before, wants_result)] if rest else [])]

    def _step(self, words, is_last):
        """Return the start of these subcommands anew, and how many words that stands for."""
        match words:
            case ["in", name, *_] if "$(" not in name and namespaced(name) not in self.game.dimensions:
                return NEVER, 2
            case ["on", "vehicle" | "passengers" | "controller", *_]:
                return NEVER, 2
            case ["if" | "unless" as sense, "loaded", x, _, z, *_]:
                chunk = f"{int(x) >> 4}.{int(z) >> 4}" if re.fullmatch(r"-?\d+ -?\d+", f"{x} {z}") else "here"
                opposite = "unless" if sense == "if" else "if"
                return [opposite, "score", f"#unloaded.{chunk}", "shim", "matches", "1"], 5
            case ["if" | "unless", "function", name, *_] if name[0] == "#":
                members = self.game.functions.named(namespaced(name))
                tries = [f"execute if function {one} run return 1" for one in members]
                return [words[0], *self._call([*tries, "return fail"])], 3
            case ["as", selector, *_] | ["if" | "unless", "entity", selector, *_] if selector[0] == "@":
                keys, count = [key for key, _ in _options(selector)], 2 if words[0] == "as" else 3
                step = [*words[: count - 1], self._selector(selector)]
                if _is_box(keys) and not BODY.keys() & keys:
                    step = [*words[: count - 1], self._selector(selector, moved=True)]
                    there, back = ([f"~{sign * by}" for by in BODY.values()] for sign in (-1, 1))
                    step = ["positioned", *there, *step, *([] if is_last(count) else ["positioned", *back])]
                return step, count
        return [self._selector(words[0])], 1

    def _selector(self, word, moved=False):
        """`moved` says that the command's position has been moved by a body already."""
        if not SELECTOR.fullmatch(word):
            return word
        options = _options(word)
        if _is_box(values := dict(options)) and not any("$(" in values.get(f"d{a}", "") for a in BODY):
            options = [option for option in options if option[0].removeprefix("d") not in BODY]
            for axis, body in BODY.items():
                start, size = values.get(axis), float(values.get(f"d{axis}", 0))
                if start and "$(" not in start:
                    start, moved_back = float(start) - body, body
                else:
                    moved_back = body * moved
                if size < 0:
                    raise Unsupported(f"The shim cannot follow a box that runs backward: {word}")
                beyond = -1 / 64 if axis == "y" else body
                options += [[f"d{axis}", size + 1 + moved_back + beyond], *[[axis, start]] * (axis in values)]
        written = []
        for key, value in options:
            if key == "type" and value.startswith("!#"):
                written += [f"type=!{name}" for name in self.game.packs.members("entity_type", value[1:])]
            elif key == "type" and value[0] == "#":
                self.entity_tags.add(value)
                written.append(f"tag={entity_tag(value)}")
            else:
                written.append(f"{key}={value}")
        return word if word == "@s" else f"{word[:2]}[{','.join([*written, f'tag=!{AWAY}'])}]"


def entity_tag(type_tag):
    return "shim." + re.sub(r"\W", ".", type_tag[1:])
