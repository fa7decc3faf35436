"""The zip: the pack's description, its tags, its functions and a README."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from gates.datapack import (
    account,
    entities,
    groups,
    linked_pack,
    linked_play,
    losses,
    siege,
    switches,
    wiring,
)
from gates.datapack.commands import Function, PackGate
from gates.datapack.machine import LOAD, TICK, TRIGGER_REACH, Machine, shared_functions
from gates.datapack.palette import FREE, WILD_IDS
from gates.datapack.rules import MOTIONS, Rules
from gates.datapack.telling import STATUS
from gates.datapack.text import plain

OLDEST_FORMAT = 71  # 1.21.5, which added `setblock ... strict`.
NEWEST_FORMAT = 128  # 26.4.

INTRODUCTION = f"""\
Put this zip in the datapacks folder of the server's main world, in place of an earlier one, and run
/reload (/minecraft:reload on Paper). It needs Minecraft 1.21.5 or later. Close the gates before you
replace it. The pack has been tested in an interpreter, not in the game: back up your world first.

{{who_decides}}
Operators can run the functions below at any time.

open, close, toggle  Move the gate, or turn it round. Command blocks can run these too.
repair               Close the gate around whatever is in its way, and put back missing blocks.
                     It also builds a gate that is broken, or that is not there.
allow_players        Let anybody within {TRIGGER_REACH} blocks toggle the unlocked gate with its /trigger.
deny_players         Take that back.
reset                Move nothing, and take it that the gate stands as it was captured.

/function gatesite:status lists each gate with its state, or why it cannot move.
At the console, read the list afterward with: data get storage gatesite:status
"""
ON_ITS_OWN = "Levers and the other controls obey the lock and the access lists as they were at this download."
LINKED = "Gatesite decides who may move a gate. While it is not connected to the server, players are refused."
COMMANDS = ("open", "close", "toggle", "repair", "allow_players", "deny_players", "reset")


class _Pack:
    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive

    def text(self, path: str, text: str) -> None:
        # Without a date, so that the same gates give the same bytes.
        entry = ZipInfo(path)
        entry.external_attr = 0o644 << 16
        self.archive.writestr(entry, text, ZIP_DEFLATED, compresslevel=3)

    def resource(self, folder: str, name: str, suffix: str, text: str) -> None:
        namespace, path = name.split(":")
        self.text(f"data/{namespace}/{folder}/{path}.{suffix}", text + "\n")

    def functions(self, functions: Iterable[Function]) -> None:
        for name, lines in functions:
            self.resource("function", name, "mcfunction", "\n".join(lines))

    def tags(self, kind: str, tags: Mapping[str, list[str]]) -> None:
        for name, ids in tags.items():
            # One required entry that the server lacks would void the whole tag, for other packs too.
            values = [{"id": entry, "required": False} for entry in ids]
            self.resource(f"tags/{kind}", name, "json", json.dumps({"values": values}))


def write_pack(
    file: IO[bytes],
    world_name: str,
    gates: Iterable[PackGate],
    rules: Rules | None = None,
    *,
    notes: Sequence[str] = (),
) -> None:
    """Write the pack of a world's gates. They are taken one at a time, so only one is ever in memory.

    `notes` go at the top of the README.
    """
    rules = rules or Rules()
    title = f"The gates of {plain(world_name)}"
    description = {
        "description": title,
        "pack_format": OLDEST_FORMAT,
        "supported_formats": [OLDEST_FORMAT, NEWEST_FORMAT],
        "min_format": OLDEST_FORMAT,
        "max_format": NEWEST_FORMAT,
    }
    readme = [f"{title}, exported by Gatesite\n", *(f"{plain(note)}\n" for note in notes)]
    readme.append(INTRODUCTION.format(who_decides=LINKED if rules.link else ON_ITS_OWN))
    hooks = {
        "minecraft:load": [LOAD, *(f"{module.SHARED}/load" for module in (wiring, losses, siege))],
        "minecraft:tick": [f"{module.SHARED}/tick" for module in (wiring, losses)],
    }
    if rules.link:
        hooks["minecraft:load"].append(account.LOAD)
    controls = wiring.Wiring(rules)
    with ZipFile(file, "w") as archive:
        pack = _Pack(archive)
        pack.text("pack.mcmeta", json.dumps({"pack": description}, indent=2) + "\n")
        pack.functions([*shared_functions(), *wiring.shared_functions()])
        pack.tags("block", {FREE: WILD_IDS, **entities.BLOCK_TAGS, **switches.block_tags()})
        pack.tags("entity_type", entities.ENTITY_TAGS | switches.ENTITY_TAGS)
        for gate in gates:
            machine = Machine(gate, controls.add(gate))
            pack.functions(machine.functions())
            pack.tags("block", machine.palette.tags)
            hooks["minecraft:load"].append(gate.inner("load"))
            hooks.setdefault(STATUS, []).append(gate.inner("status"))
            readme.append(f"Gate: {plain(gate.name)}, in {gate.dimension}")
            readme += [f"  /function {gate.public(command)}" for command in COMMANDS]
            readme.append(f"  /trigger {gate.trigger}\n")
        for group in rules.groups:
            readme.append(f"Group: {plain(group.name)}, {group.mode.lower()}")
            readme += [*(f"  /function {groups.public(group, motion.verb)}" for motion in MOTIONS), ""]
        pack.functions(controls.functions())
        pack.tags("item", controls.sensing.item_tags)
        if controls.sensing.after_use:
            pack.resource("advancement", switches.USED_BLOCK, "json", json.dumps(switches.ADVANCEMENT))
        for tag, function in [
            *controls.tags().items(),
            *(linked_pack.tags(rules.link) + linked_play.TAGS if rules.link else ()),
        ]:
            hooks.setdefault(tag, []).append(function)
        hooks["minecraft:tick"].append(
            TICK
        )  # Last, so that a gate sets off in the tick in which it is asked.
        pack.tags("function", hooks)
        pack.text("README.txt", "\n".join(readme))
