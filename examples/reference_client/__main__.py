"""Run /gate commands against a server, in a copy of its world. The key is read from GATESITE_KEY."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from .api import Api
from .game import Block, Game, Player
from .modules import MODULES
from .plugin import Plugin


def copy_of_the_worlds(api: Api) -> Game:
    """Fill a game with the blocks that Gatesite knows around its gates."""
    game = Game()
    for gate in api.get("sync")["gates"]:
        if gate["animation"]:
            box = {end: ",".join(map(str, cell)) for end, cell in gate["animation"]["bounds"].items()}
            answer = api.get(f"worlds/{gate['worldId']}/blocks", **box)
            for x, y, z, index in answer["blocks"]:
                game.worlds[gate["worldId"]].blocks[x, y, z] = Block(answer["palette"][index])
    return game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="such as http://127.0.0.1:8000")
    parser.add_argument("commands", nargs="+", help="such as 'gate open main-portcullis'")
    parser.add_argument("--seconds", type=float, default=5, help="how long to play after each command")
    options = parser.parse_args()
    api = Api(options.url, os.environ.get("GATESITE_KEY", ""))
    try:
        game = copy_of_the_worlds(api)
    except OSError as error:
        parser.exit(1, f"{error}\nCheck the address, and the key in GATESITE_KEY.\n")
    player = Player("Steve", min(game.worlds, default=1), (0.5, 65, 0.5), ["knk.gate.admin"])
    game.players.append(player)
    with tempfile.TemporaryDirectory() as folder:
        plugin = Plugin(api, game, Path(folder), MODULES)
        plugin.tick()
        for line in options.commands:
            before = sum(world.writes for world in game.worlds.values())
            plugin.command(player, line)
            for _ in range(round(options.seconds * 20)):
                plugin.tick()
                time.sleep(1 / 20)
            written = sum(world.writes for world in game.worlds.values()) - before
            print(f"> {line}", *player.chat, f"Blocks written: {written}", sep="\n")
            player.chat.clear()


if __name__ == "__main__":
    main()
