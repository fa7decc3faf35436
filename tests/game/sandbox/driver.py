"""A `Game` whose commands are run by Datapack Sandbox."""

import json
import re
import subprocess
import weakref
from contextlib import contextmanager
from pathlib import Path
from uuid import UUID

from tests.game import nbt
from tests.game.commands.messages import Effect
from tests.game.errors import Unsupported
from tests.game.functions import compile_line
from tests.game.game import Game, Reply
from tests.game.packs import GAME_TAGS, lines_of
from tests.game.sandbox.mirror import Mirror
from tests.game.sandbox.shim import AWAY, TO_SCHEDULE, Shim, entity_tag, split
from tests.game.tools import tool


def _path(kind, name, suffix="json"):
    return "data/{}/{kind}/{}.{suffix}".format(*name.split(":"), kind=kind, suffix=suffix)


def _clicks(text):
    """Yield the commands that a click on a part of a chat line would run."""
    if isinstance(text, list):
        for part in text:
            yield from _clicks(part)
    elif isinstance(text, dict):
        if command := text.get("click_event", {}).get("command"):
            yield command
        yield from _clicks(text.get("extra"))


def _stop(process):
    process.kill()
    process.communicate()


class Sandbox(Game):
    """Use it in a `with`, as it starts Node.js.

    Ours still keeps the clock and the schedule, and decides which advancement a click earns.
    The sandbox has one space of blocks for all dimensions, no riders, no count of commands, and a call depth
    of 64. Its data has no types, its sounds no place, a `trigger` needs no enabling, and a function that
    returns nothing counts as failed. Scores and storage reach it only by commands.
    """

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        script = Path(__file__).with_name("peer.mjs"), tool("datapack-sandbox-*.js")
        self.process = subprocess.Popen(
            ["node", *script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self.close = weakref.finalize(self, _stop, self.process)
        self.eager = True  # If it is not, call `refresh` before you read.
        self._start_again()

    def _start_again(self):
        """Give an empty sandbox the world that the Python side holds."""
        self._ask("reset")
        self.mirror, self.sent_teams = Mirror(self), set()
        self._send_packs()
        self._ask("call", lines=["scoreboard objectives add shim dummy", f"tag @a add {AWAY}"])
        self._send([])
        self._send(list(self.mirror.scores_and_storage()))

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.close()

    def _ask(self, operation, **request):
        print(json.dumps({"operation": operation} | request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise Unsupported(f"Datapack Sandbox says: {answer['error']}")
        return answer["answer"]

    def refresh(self):
        if self.stale:
            if self.mirror.is_behind():
                self._send([])
            self.mirror.take(self._ask("snapshot"))
            self.stale = False

    @contextmanager
    def _then_refresh(self):
        eager, self.eager = self.eager, False
        try:
            yield
        finally:
            self.eager = eager
        if eager:
            self.refresh()

    def _send(self, lines, with_data=False):
        """Run lines that the shim has seen, after what the test has changed."""
        for player in self.profiles.values():
            if player not in self.mirror.uuids:
                self.mirror.uuids[player] = UUID(
                    self._ask("join", name=player.name)["players"][player.name]["uuid"]
                )
        teams = {entity.team for entity in self.entities if entity.team} - self.sent_teams
        self.sent_teams |= teams
        before = [
            *(f"team add {team}" for team in teams),
            *self.mirror.changes(),
            *(
                f"tag @e[type={name}] add {entity_tag(tag)}"
                for tag in self.shim.entity_tags
                for name in self.packs.members("entity_type", tag)
            ),
        ]
        if made := {_path("function", n, "mcfunction"): "\n".join(v) for n, v in self.shim.unsent.items()}:
            self._ask("files", files=made)
            self.shim.unsent.clear()
        self.stale = True
        outputs = self._ask("call", lines=[*before, *lines], withData=with_data)
        for output in outputs:
            self._notice_output(output)
        return outputs

    def _notice_output(self, output):
        channel, text = output["channel"], output["text"]
        players = [player for player in self.players if player.name in output["targets"]]
        if channel == "warning":
            raise Unsupported(f"Datapack Sandbox says: {text}")
        if output["command"] == "say" and TO_SCHEDULE in text:
            super().command(text.partition(TO_SCHEDULE)[2])
        elif channel in ("chat", "title"):
            for player in players:
                (player.chat if channel == "chat" else player.titles).append(text)
                if channel == "chat":
                    player.clicks += _clicks(output["payload"])
        elif channel == "sound":
            self.sounds.append(Effect(output["payload"]["sound"], None, self.game_time))
            for player in players:
                player.heard.append(output["payload"]["sound"])
        elif channel == "visual":
            place = tuple(output["payload"].get(axis) for axis in "xyz")
            self.particles.append(Effect(text, place, self.game_time))

    def load_packs(self, *packs):
        super().load_packs(*packs)
        self._send_packs()

    def _send_packs(self):
        self.shim, packs, dropped = Shim(self), self.packs, self.dropped
        files = {
            _path("function", name, "mcfunction"): "\n".join(
                self.shim.function([] if name in dropped else lines_of(text))
            )
            for name, text in packs.functions.items()
        }
        for kind, resources in packs.resources.items():
            files |= {_path(kind, name): json.dumps(value) for name, value in resources.items()}
        # The sandbox has none of the game's tags. Each is given flat, with the blocks that this server has.
        used = set(re.findall(r"#minecraft:(\w+)", "".join(packs.functions.values())))
        tags = [*packs.tags, *((kind, f"minecraft:{name}") for kind, name in GAME_TAGS if name in used)]
        for kind, name in tags:
            if kind == "block":
                members = [one for one in packs.members(kind, f"#{name}") if one in self.known]
                files[_path("tags/block", name)] = json.dumps({"values": members})
        files[_path("function", "shim:set_time", "mcfunction")] = "$time set $(daytime)"
        self._ask("files", files=files, replace=True)

    def _run_each(self, name):
        with self._then_refresh():
            self._send([f"function {function}" for function in self.functions.named(name)])

    def tick(self, count=1):
        with self._then_refresh():
            super().tick(count)

    def run(self, function, entity=None):
        return self.command(f"function {function}", entity).result or 0

    def grant(self, player, name):
        self.command(f"advancement grant {player.name} only {name}")

    def command(self, line, entity=None):
        """Only tests, functions, `data get` and `scoreboard players get` answer in the game's words."""
        for player in self.profiles.values():  # The sandbox gives players UUIDs of its own.
            line = line.replace(str(player.uuid), player.name)
        words = split(line := line.removeprefix("/"))
        if words[0] in ("list", "time", "forceload") or set(compile_line(line)[1]) - self.known:
            return super().command(line, entity)
        if words[0] == "function" and words[1][0] != "#" and not self.functions.get(words[1]):
            return super().command(line, entity)
        who = entity and (entity.name if entity.is_player else entity.uuid)
        store = "store result score #result shim store success score #success shim"
        lines = [
            "scoreboard players set #success shim 0",
            *self.shim.line(f"execute {f'as {who} at @s ' if who else ''}{store} run {line}"),
            "scoreboard players get #success shim",
            "scoreboard players get #result shim",
        ]
        with self._then_refresh():
            *outputs, success, result = self._send(lines, with_data=True)
        result = int(result["text"]) if success["text"] == "1" else None
        while "run" in words:
            words = words[words.index("run") + 1 :]
        return Reply(self._wording(words, result, outputs), result)

    def _wording(self, words, result, outputs):
        match words:
            case ["execute", *_]:
                return "Test failed" if result is None else "Test passed"
            case ["function", name, *_] if result is not None:
                return f"Running function {name}Function {name} returned {result}"
            case ["scoreboard", "players", "get", holder, objective] if result is not None:
                return f"{holder} has {result} [{objective}]"
            case ["data", "get", "storage", name, *_] if outputs and outputs[-1]["command"] == "get":
                shown = nbt.write(self.mirror.data(outputs[-1]["payload"]), pretty=True)
                return f"Storage {name} has the following contents: {shown}"
        return ""

    def save(self):
        self.refresh()
        return super().save()

    def restore(self, saved):
        super().restore(saved)
        self._start_again()
        return self
