"""The demo's second world: a hall, cells and a raised vault, with no ceiling to hide them."""

from gates.blocks.volume import Box, Volume
from gates.demo.site import MOSSY, Site, rectangle

DUNGEON_BOX = Box((-2, 28, -2), (28, 42, 22))
ROCK = ("deepslate_bricks",) * 4 + ("cracked_deepslate_bricks", "cobbled_deepslate")


def build_dungeon() -> Volume:
    site = Site(DUNGEON_BOX)
    site.fill((0, 28, 0), (26, 35, 20), ROCK)
    hall, cells, corridor = rectangle(1, 1, 13, 11), rectangle(1, 14, 13, 19), rectangle(7, 12, 7, 13)
    site.extrude(hall | cells | corridor, 31, 31, MOSSY)
    site.extrude(hall | cells | corridor, 32, 35, "air")
    for x, z in ((4, 4), (10, 4), (4, 8), (10, 8)):
        site.fill((x, 32, z), (x, 34, z), "polished_deepslate")
        site.put((x, 35, z), "lantern")
    site.fill((1, 31, 5), (2, 31, 7), "water")

    site.fill((1, 32, 16), (13, 34, 16), "iron_bars[east=true,west=true]")
    site.fill((7, 32, 16), (7, 33, 16), "air")
    site.put((2, 32, 18), "skeleton_skull")
    site.put((12, 32, 18), "hay_block")

    # One step up from the hall.
    site.fill((14, 32, 5), (16, 35, 7), "air")
    site.fill((16, 32, 5), (16, 32, 7), "stone_brick_stairs[facing=east]")
    site.fill((17, 32, 2), (25, 32, 18), "polished_andesite")
    site.fill((17, 33, 2), (25, 35, 18), "air")
    site.fill((20, 32, 17), (22, 32, 18), "lava")
    site.fill((24, 33, 2), (25, 33, 3), "gold_block")
    site.put((25, 33, 6), "chest[facing=west]")
    for z in (5, 10, 15):
        site.put((25, 34, z), "wall_torch[facing=west]")
    return site.volume()
