"""The parts that castles are made of."""

from gates.blocks.volume import Point
from gates.demo.site import MASONRY, MOSSY, STEPS, Column, Site, disc, grown, rim

FOOTING, FLOOR = 59, 64
TRIM = "smooth_stone"
ROOF = ("blue_concrete", "blue_wool", "blue_wool", "lapis_block")


def walls(site: Site, area: set[Column], top: int) -> None:
    """Raise solid masonry from the bed of the moat, mossy where it is damp."""
    site.extrude(area, FOOTING, FLOOR - 1, MOSSY)
    site.extrude(area, FLOOR, top, MASONRY)


def parapet(site: Site, edge: set[Column], y: int) -> None:
    site.extrude(edge, y, y, TRIM)
    site.extrude(edge, y + 1, y + 1, MASONRY)
    # Every other column along a straight edge, and along a diagonal one, where x + z keeps its parity.
    straight = {(x, z) for x, z in edge if any((x + dx, z + dz) in edge for dx, dz in STEPS.values())}
    merlons = {(x, z) for x, z in edge if (x + z if (x, z) in straight else x) % 2 == 0}
    site.extrude(merlons, y + 2, y + 2, MASONRY)


def battlements(site: Site, area: set[Column], y: int) -> None:
    """Crown a building with a parapet that juts out on corbels."""
    deck = grown(area)
    site.extrude(deck, y, y, "spruce_planks")
    parapet(site, rim(deck), y)
    for x, z in sorted(deck - area):
        inward = next(side for side, (dx, dz) in STEPS.items() if (x + dx, z + dz) in area)
        if site.holds((x, y - 1, z), "air"):
            site.put((x, y - 1, z), f"stone_brick_stairs[facing={inward},half=top]")


def flag(site: Site, foot: Point) -> None:
    x, y, z = foot
    site.fill(foot, (x, y + 3, z), "spruce_fence")
    site.fill((x - 2, y + 2, z), (x - 1, y + 3, z), "red_wool")
    site.put((x - 3, y + 2, z), "yellow_wool")


def tower(site: Site, centre: Column, radius: int, top: int, *, roofed: bool = True) -> None:
    x, z = centre
    body = disc(x, z, radius + 0.4)
    walls(site, body, top)
    site.extrude(rim(body), FLOOR + 3, FLOOR + 3, TRIM)
    for dx, dz in STEPS.values():
        for y in range(top - 4, FLOOR + 5, -6):
            site.extrude({(x + dx * radius, z + dz * radius)}, y, y + 1, "black_stained_glass_pane")
    battlements(site, body, top)
    if roofed:
        site.extrude(disc(x, z, radius - 0.6), top + 1, top + 2, "stripped_spruce_log")
        levels = 2 * radius + 2
        for level in range(levels):
            y = top + 3 + level
            site.extrude(disc(x, z, (radius + 0.4) * (1 - level / levels)), y, y, ROOF)
        flag(site, (x, top + 3 + levels, z))


def tree(site: Site, foot: Point, wood: str) -> None:
    x, y, z = foot
    height = site.random.randint(3, 4)
    crown = (3.2, 2.2, 1.2, 2.2, 1.2, 1, 0) if wood == "spruce" else (2.4, 3.1, 2.4, 1.4)
    for level, radius in enumerate(crown, start=y + height - 1):
        site.extrude(disc(x, z, radius), level, level, f"{wood}_leaves[persistent=true]")
    site.fill(foot, (x, y + height, z), f"{wood}_log")


def lamp(site: Site, foot: Point) -> None:
    x, y, z = foot
    site.put(foot, "stone_brick_wall")
    site.put((x, y + 1, z), "spruce_fence")
    site.put((x, y + 2, z), "lantern")
