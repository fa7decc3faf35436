"""The Test button. It only asks, and changes nothing in the world."""

import re
from collections.abc import Callable
from typing import TypedDict

from gates.datapack.linked_pack import stamp_function
from gates.link.errors import LinkError, SecretLost, WrongPassword
from gates.link.jobs import job, run_job
from gates.link.models import Server
from gates.link.protocol import returned
from gates.link.rcon import Console, is_unknown
from gates.link.status import PUBLISH, wanted_stamps
from gates.models import World

OLDEST_VERSION, OLDEST_DATA_VERSION = "1.21.5", 4325
IN_GAME = ("game version", "dimensions", "pack", "long replies")


class Check(TypedDict):
    name: str
    ok: bool
    detail: str  # What was found, and the remedy if it is not ok.


# Checks that need no RCON. They run in the caller's process, after the others.
more_checks: list[Callable[[Server], Check]] = []


def check_server(server: Server) -> list[Check]:
    """Return every check. One that an earlier failure has prevented is not ok, and says so."""
    reachable = Check(name="reachable", ok=True, detail="RCON answers at this address.")
    try:
        asked = run_job(server, _ask_game)
        checks = [reachable, Check(name="password", ok=True, detail="The server takes it."), *asked]
    except (WrongPassword, SecretLost) as error:
        first = [reachable] if isinstance(error, WrongPassword) else _skipped("reachable")
        checks = [*first, Check(name="password", ok=False, detail=error.message), *_skipped(*IN_GAME)]
    except LinkError as error:
        checks = [Check(name="reachable", ok=False, detail=error.message), *_skipped("password", *IN_GAME)]
    return checks + [check(server) for check in more_checks]


def _skipped(*names: str) -> list[Check]:
    return [Check(name=name, ok=False, detail="Not tested: Gatesite could not sign in.") for name in names]


@job
def _ask_game(console: Console, server: Server) -> list[Check]:
    found = [_version(console), _dimensions(console, server), _pack(console, server), _long_replies(console)]
    return [Check(name=name, ok=ok, detail=text) for name, (ok, text) in zip(IN_GAME, found, strict=True)]


def _version(console: Console) -> tuple[bool, str]:
    if is_unknown(console.run_vanilla("datapack list enabled")):
        return False, "This server has no data packs, as on Folia. Use vanilla, Paper or Fabric."
    too_old = f"Update the server to Minecraft {OLDEST_VERSION} or later."
    if found := re.search(r"name = (.{1,40}?)\s*data = (\d{1,9})", console.run_vanilla("version")):
        is_new = int(found[2]) >= OLDEST_DATA_VERSION
        return is_new, f"Minecraft {found[1]}." + ("" if is_new else f" {too_old}")
    # `version` came with 1.21.6. What the pack needs of 1.21.5 shows in the usage of this command.
    if "strict" in console.run_vanilla("help setblock"):
        return True, f"Minecraft {OLDEST_VERSION} or later."
    return False, f"The game lacks commands that the pack needs. {too_old}"


def _dimensions(console: Console, server: Server) -> tuple[bool, str]:
    worlds = server.worlds()
    if not worlds:
        return False, f"No world belongs to this server. Edit a world, and give {server} as its server."
    for world in worlds:
        # Passed or failed: either says that the dimension is there.
        if "Test " not in console.run(f"execute in {world.dimension} if loaded 0 0 0"):
            return False, (
                f"The server has no dimension {world.dimension}. "
                f"Choose the right one on the page of the world {world.name}."
            )
    return True, f"The server has {', '.join(dict.fromkeys(world.dimension for world in worlds))}."


def _pack(console: Console, server: Server) -> tuple[bool, str]:
    if not (wanted := wanted_stamps(server)):
        return False, "There is nothing to put in a pack yet. Create a gate in a world of this server."
    for world_id, stamp in wanted.items():
        command = f"function {stamp_function(int(world_id))}"
        found, world = returned(console.run(command), command), World.objects.get(pk=world_id)
        if found != stamp:
            fault = "has no linked data pack" if found is None else "has an older data pack"
            return False, f"The server {fault} of the world {world.name}. {PUBLISH}"
    return True, "The data pack is loaded and up to date."


def _long_replies(console: Console) -> tuple[bool, str]:
    try:
        console.check_end_mark()
    except LinkError:
        return False, (
            "The server does not answer the packet by which Gatesite finds the end of a long reply. "
            "Connect to the game's own RCON port, not through a proxy or a panel's console."
        )
    return True, "The server marks where a long reply ends."
