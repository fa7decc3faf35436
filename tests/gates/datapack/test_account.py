"""A linked gate never makes a block: what players have taken from it, it lacks until an admin repairs it."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from io import BytesIO
from random import Random

import pytest

from gates.datapack import census, write_pack
from gates.datapack.account import restock, set_replacing
from gates.datapack.rules import GateRules, PackLink, Rules
from gates.datapack.siege import set_health
from tests.game import LIMIT, Game
from tests.gates.datapack.packs import FLOOR, MOTIONS, PORTCULLIS, do, lifted, pack_gate, states, varied
from tests.gates.datapack.test_losses import OAK, items
from tests.gates.geometry.support import PLANKS, STONE, block, box, built, grid

WHOLE = lifted(0)
ROW = [(x, 65, 0) for x in range(3)]
TOP = (1, 67, 0)
RETRACTING = replace(PORTCULLIS, retracts=True)
DIRT = "minecraft:coarse_dirt"


def linked_pack(design, world):
    gate = pack_gate(design, world)
    rules = Rules(gates={1: GateRules(gate.name, sound="portcullis")}, link=PackLink(1, 1))
    write_pack(pack := BytesIO(), "world", [gate], rules)
    return pack


def linked_game(design=PORTCULLIS, world=None):
    """Return the game of an invincible gate, and a player who stands before it."""
    world = world or FLOOR | built(design)
    game = Game(states(world)).install(linked_pack(design, world))
    eve = game.join("Eve", 1.5, 64, -2.5)
    game.tick(12)
    return game, eve


def carry_off(game, cells=ROW):
    """Take blocks as a piston or an enderman would, with no drop, and return how many there were."""
    loot = sum(bool(game.blocks.pop(cell, None)) for cell in cells)
    game.tick(11)
    return loot


def fall_and_respawn(game):
    for function in "break", "rebuild":
        game.run(f"zz_gatesite:1/{function}")
        game.tick(25)


def count(game, state=OAK):
    return list(game.blocks.values()).count(state)


def test_blocks_that_are_carried_off_come_back_neither_by_mending_nor_moving_nor_respawning():
    game, _ = linked_game()
    assert [carry_off(game) for _ in range(3)] == [3, 0, 0]
    for command in "open", "close":
        do(game, command)
        assert count(game) == 9
    fall_and_respawn(game)
    assert count(game) == 9
    assert game.blocks.items() <= WHOLE.items()


def test_a_gate_that_respawns_with_most_of_its_blocks_missing_still_moves():
    game, _ = linked_game()
    for y in 64, 65, 66:
        carry_off(game, [(x, y, 0) for x in range(3)])
    fall_and_respawn(game)
    do(game, "open")
    assert count(game) == 3
    assert game.blocks.items() <= lifted(4).items()


def test_a_hole_that_is_stuffed_with_another_block_brings_none_back():
    game, _ = linked_game()
    game.blocks[TOP] = DIRT  # As when a piston pushes a line of blocks through the gate.
    do(game, "open")
    assert game.blocks.pop(TOP) == DIRT
    do(game, "close")
    assert count(game) == 11


def test_a_block_that_is_put_back_by_hand_counts_again():
    game, _ = linked_game()
    carry_off(game)
    game.blocks.update(dict.fromkeys(ROW, OAK))
    for command in "open", "close":
        do(game, command)
    assert game.blocks == WHOLE


def test_blocks_whose_drops_are_taken_come_back_without_end_and_earn_nothing():
    game, eve = linked_game()
    for _ in range(8):
        game.mine(eve, TOP)
        game.tick(2)
        game.light_tnt(1.5, 67.5, -0.5, fuse=1)
        game.tick(3)
        assert (game.blocks, items(game)) == (WHOLE, {})
    assert [carry_off(game) for _ in range(2)] == [3, 0]


def test_drops_that_a_hopper_catches_are_not_given_again():
    game, eve = linked_game()
    game.light_tnt(1.5, 68.5, -0.5, fuse=1)
    game.tick()
    caught = items(game)[OAK]
    game.entities[:] = [eve]
    game.tick(12)
    assert count(game) == 12 - caught < 12


@pytest.mark.parametrize("most_runs", [500, 4], ids=["counted by material", "with too many runs for that"])
def test_a_cheap_drop_does_not_pay_for_a_precious_block(monkeypatch, most_runs):
    monkeypatch.setattr(census, "MOST_RUNS", most_runs)
    world = {cell: block("gold_block") if sum(cell) % 2 else PLANKS for cell in built(PORTCULLIS)}
    game, eve = linked_game(world=world)
    assert carry_off(game, [(1, 64, 0)]) == 1
    game.mine(eve, TOP)
    game.tick(2)
    assert (count(game, "minecraft:gold_block"), count(game), items(game)) == (5, 6, {})


def test_one_item_does_not_pay_for_a_block_that_is_made_of_two():
    slabs = dict.fromkeys(built(PORTCULLIS), block("oak_slab[type=double,waterlogged=false]"))
    game, eve = linked_game(world=slabs)
    game.mine(eve, TOP)  # It drops one slab here, as if a nearly full hopper had caught the other.
    game.tick(12)
    assert TOP not in game.blocks

    game.blocks[0, 64, 0] = single = "minecraft:oak_slab[type=top,waterlogged=false]"
    do(game, "open")
    assert game.blocks.pop((0, 64, 0)) == single
    assert len(game.blocks) == 10


@pytest.mark.parametrize("name", MOTIONS)
def test_whatever_players_do_the_gate_and_their_loot_add_up_to_what_was_built(name):
    design, random = MOTIONS[name], Random(name)
    game, eve = linked_game(design, varied(design))
    do(game, "repair")
    whole = dict(game.blocks)
    own = {whole[cell].partition("[")[0] for cell in built(design)}
    loot = Counter()

    def materials():
        return Counter(name for state in game.blocks.values() if (name := state.partition("[")[0]) in own)

    built_with = materials()
    for turn in range(12):
        do(game, random.choice(["open", "close"]), random.choice([2, 5, 20]))
        cells = sorted(cell for cell, state in game.blocks.items() if state.partition("[")[0] in own)
        if cells and turn % 5 == 0 and loot.total() < 2:  # More could leave it too damaged to move.
            loot[game.blocks.pop(random.choice(cells)).partition("[")[0]] += 1
        elif cells:
            game.mine(eve, random.choice(cells))
        game.tick()
        if turn == 7:
            fall_and_respawn(game)
    for command in "open", "close":
        do(game, command)

    assert (materials() + loot, items(game)) == (built_with, {})
    assert loot.total() == 2
    do(game, "repair")
    assert materials() == built_with


@pytest.mark.parametrize("repair", [restock(1), "function gatesite:g1/repair"])
def test_a_repair_gives_new_blocks_once_even_if_most_have_gone(repair):
    game, _ = linked_game()
    for y in 64, 65, 66:
        carry_off(game, [(x, y, 0) for x in range(3)])
    game.command(repair)
    game.tick(5)
    assert game.blocks == WHOLE
    assert [carry_off(game) for _ in range(2)] == [3, 0]


def test_a_repair_of_a_moving_gate_is_done_when_it_arrives():
    game, _ = linked_game()
    carry_off(game)
    do(game, "open", 15)
    game.command(restock(1))
    game.tick(15)
    assert game.blocks == lifted(4)


def test_a_repair_gives_nothing_while_players_keep_the_gate_from_arriving():
    game, _ = linked_game()
    do(game, "open", 9)
    game.command(restock(1))
    loot = 0
    for _ in range(8):
        loot += bool(game.blocks.pop(max(cell for cell in game.blocks if cell[0] == 1)) == OAK)
        for command in "close", "open":
            do(game, command, 5)
    assert count(game) + loot == 12


@pytest.mark.parametrize("by_a_builder", [False, True], ids=["by a command", "by a builder, after a theft"])
def test_a_new_design_does_not_build_a_gate_that_was_cleared_away(by_a_builder):
    game, eve = linked_game()
    if by_a_builder:
        carry_off(game)
        eve.gamemode = "creative"
    game.command("fill 0 64 0 2 67 0 minecraft:air")
    game.tick(20)
    slower = replace(PORTCULLIS, animation_duration_ticks=24)
    game.install(linked_pack(slower, FLOOR | built(slower))).tick(20)
    assert game.blocks == states(FLOOR)


def test_a_new_design_makes_a_gate_whole_that_was_mostly_carried_off():
    game, _ = linked_game()
    for y in 64, 65, 66:
        carry_off(game, [(x, y, 0) for x in range(3)])
    slower = replace(PORTCULLIS, animation_duration_ticks=24)
    game.install(linked_pack(slower, FLOOR | built(slower))).tick(20)
    assert game.blocks == WHOLE


@pytest.mark.parametrize("at_once", [False, True], ids=["block by block", "at once"])
def test_a_retracting_gate_that_was_carried_off_does_not_pass_for_an_open_one(at_once):
    game, _ = linked_game(RETRACTING)
    for cells in [built(PORTCULLIS)] if at_once else [[cell] for cell in built(PORTCULLIS)]:
        carry_off(game, cells)
    for _ in range(2):
        do(game, "close")
        assert count(game) == 0
        game.install(linked_pack(RETRACTING, FLOOR | built(RETRACTING)))


def test_tnt_that_takes_a_whole_retracting_gate_does_not_open_it():
    game, _ = linked_game(RETRACTING)
    game.light_tnt(1.5, 66, 0.5, fuse=1)
    game.tick()
    assert count(game) == 0
    game.tick(3)
    assert (game.blocks, items(game)) == (WHOLE, {})


def test_after_a_crash_a_retracting_gate_is_still_found_open():
    game, eve = linked_game(RETRACTING)
    game.leave(eve)
    for cell in built(PORTCULLIS):  # The chunks were saved after it had opened, and the scores before.
        del game.blocks[cell]
    game.install(linked_pack(RETRACTING, FLOOR | built(RETRACTING)))
    do(game, "close")
    assert game.blocks == WHOLE


def test_a_gate_that_is_emptied_in_mid_motion_before_each_restart_is_believed_once():
    game, _ = linked_game(PORTCULLIS, FLOOR | built(PORTCULLIS) | box((0, 68, 0), (2, 72, 0), STONE))
    loot = 0
    for _ in range(4):
        do(game, "open")
        do(game, "close", 14)
        frame = game.spawn(1.5, 64.5, 0.5, type="item_frame")  # It holds the gate for as long as they like.
        game.tick(20)
        loot += carry_off(game, built(PORTCULLIS))
        game.reload()
        game.tick(5)
        game.entities.remove(frame)
        do(game, "close", 40)
    assert loot + count(game) <= 2 * 12
    game.command(restock(1))
    do(game, "close")
    assert count(game) == 12


@pytest.mark.parametrize("design", [PORTCULLIS, RETRACTING], ids=["plain", "retracting"])
def test_a_gate_with_holes_is_found_open_after_a_crash(design):
    game, eve = linked_game(design)
    carry_off(game)
    game.leave(eve)
    scores = deepcopy(game.scores)
    do(game, "open")
    game.scores = scores  # They were saved before it opened, and the chunks after.
    game.reload()
    do(game, "close")
    assert game.blocks.items() <= WHOLE.items()
    assert count(game) >= 9


def test_a_gate_with_holes_that_is_then_cleared_away_leaves_new_planks_in_its_doorway_alone():
    game, _ = linked_game()
    carry_off(game)
    game.command("fill 0 64 0 2 67 0 minecraft:air")
    game.tick(20)
    game.blocks.update(theirs := dict.fromkeys(ROW, OAK))
    do(game, "open")
    assert game.blocks == states(FLOOR) | theirs


def test_four_candles_are_not_paid_for_with_one():
    candles = block("candle[candles=4,lit=false,waterlogged=false]")
    game, _ = linked_game(world=built(PORTCULLIS) | {TOP: candles})
    del game.blocks[TOP]
    game.drop((1.5, 67.5, 0.5), "minecraft:candle", 4)
    game.tick(2)
    assert (game.blocks[TOP], items(game)) == (candles.state, {})


def test_a_gate_closes_though_its_holes_are_most_of_its_open_pose():
    game, _ = linked_game(replace(RETRACTING, travel_blocks=3))
    carry_off(game, ROW[:2])
    for command, standing in ("open", 1), ("close", 10):
        do(game, command)
        assert count(game) == standing


def test_the_admin_can_let_it_replace_all_that_it_loses():
    game, _ = linked_game()
    carry_off(game)
    game.command(set_replacing(1, replaces=True))
    game.tick(2)
    assert [carry_off(game) for _ in range(3)] == [3, 3, 3]
    game.command(set_replacing(1, replaces=False))
    assert [carry_off(game) for _ in range(2)] == [3, 0]


def test_a_new_design_gets_the_blocks_that_it_adds_but_the_same_pack_again_gives_none():
    world = {cell: what for cell, what in (FLOOR | built(PORTCULLIS)).items() if cell != TOP}
    design = replace(PORTCULLIS, added_blocks=(TOP,), leaf_material=OAK)
    game, _ = linked_game(design, world)
    assert game.blocks == WHOLE
    carry_off(game)
    game.install(linked_pack(design, world)).tick(20)
    assert count(game) == 9


def test_a_gate_with_holes_goes_on_after_a_reload_in_mid_motion():
    game, _ = linked_game()
    carry_off(game, [*ROW, TOP])
    do(game, "open", 9)
    game.install(linked_pack(PORTCULLIS, FLOOR | built(PORTCULLIS))).tick(25)
    assert game.blocks.items() <= lifted(4).items()
    assert count(game) == 8


def test_an_invincible_gate_is_covered_except_for_a_builder_who_is_alone():
    game, eve = linked_game()
    assert all(game.hit(eve, cell) for cell in built(PORTCULLIS))
    eve.gamemode = "creative"
    game.tick()
    assert not game.hit(eve, TOP)
    game.join("Mallory", 1.5, 64, 3.5)
    game.tick()
    assert game.hit(eve, TOP)


def test_a_gate_of_any_size_is_covered_wherever_a_player_is_and_only_there():
    game, eve = linked_game(design := grid(64, 24, animation_duration_ticks=2), built(design))
    for x, y in (0, 64), (63, 87):
        eve.move((x, y, -2))
        game.tick(21)
        assert game.hit(eve, (x, y, 0))
        assert not game.hit(eve, (63 - x, y, 0))


@pytest.mark.parametrize(("health", "slowed"), [(0, ["Eve"]), (5, [])], ids=["invincible", "besieged"])
def test_those_within_reach_of_a_moving_invincible_gate_cannot_dig(health, slowed):
    game, _ = linked_game()
    game.command(set_health(1, health, 10))
    game.join("Far", 1.5, 64, -9)
    assert not any(entity.effects for entity in game.entities)
    do(game, "open", 3)
    assert [entity.name for entity in game.entities if "minecraft:mining_fatigue" in entity.effects] == slowed


@pytest.mark.slow
def test_a_large_patterned_gate_that_owes_much_stays_within_the_games_limit():
    design = grid(40, 30, animation_duration_ticks=4, travel_blocks=3)
    world = {cell: block("bricks") if sum(cell) % 2 else PLANKS for cell in built(design)}
    game, _ = linked_game(design, world)
    loot = carry_off(game, [cell for cell in world if cell[0] % 3 == 0])
    most = 0
    for command in "open", "close":
        do(game, command, 0)
        most = max(most, *(game.tick() or game.operations for _ in range(60)))
    assert most < LIMIT
    assert game.blocks.items() <= states(world).items()
    assert len(game.blocks) == len(world) - loot
