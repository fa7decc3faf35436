"""Ten times the gates, the blocks of a gate, and the imported volume."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.builds import GROUND, REGION_SIDE, WIDTH, Json, chunk_square, design, full_box, region_file
from benchmarks.measuring import Figure, Work, at_most, in_turns, medians, milliseconds
from benchmarks.stage import GATES, Installation, Stage, encode

LINEAR = at_most(12)
CHUNKS = 1000
BOX_LENGTH = 200


def tenfold(stage: Stage) -> Iterator[Figure]:
    yield from _gates(stage.kingdom, stage.install().with_gates(GATES // 10))
    empty = stage.install()
    yield from _blocks(empty)
    yield from _volume(empty)


def _compare(work: str, rounds: int, large: Work, small: Work) -> Figure:
    measured, baseline = in_turns(rounds, large, small)
    return Figure(work, measured, baseline, LINEAR)


def _compare_undone(
    work: str,
    rounds: int,
    large: Callable[[], Json],
    small: Callable[[], Json],
    undo: Callable[[int], object],
) -> Figure:
    """Compare works that each add a record, which is taken away again while the clock stands."""

    def timed(add: Callable[[], Json]) -> float:
        added = []
        took = milliseconds(lambda: added.append(add()))
        undo(added[0]["id"])
        return took

    measured, baseline = medians([[timed(large), timed(small)] for _ in range(rounds)])
    return Figure(work, measured, baseline, LINEAR)


def _gates(many: Installation, few: Installation) -> Iterator[Figure]:
    for work, path, connect in (
        ("`/api/sync`", "/api/sync", Installation.connect),
        ("`/api/gates`", "/api/gates", Installation.connect),
        ("The gate list page", "/", Installation.browser),
    ):
        large, small = (partial(connect(kingdom).get, path) for kingdom in (many, few))
        yield _compare(f"{work}, 200 gates against 20", 15, large, small)


def _blocks(world: Installation) -> Iterator[Figure]:
    client, sizes = world.connect(), {(0, GROUND, 1000): 10 * WIDTH, (0, GROUND, 2000): WIDTH}
    previews, creations = [], []
    for corner, width in sizes.items():
        world.build_leaf(corner, width)
        body = encode(world.place | design(corner, width=width))
        previews.append(partial(client.call, "POST", "/api/geometry/preview", body))
        creations.append(partial(world.create_gate, "Bridge", corner, width=width))
    yield _compare("Previewing a drawbridge, 5,000 blocks against 500", 15, previews[0], previews[1])
    yield _compare_undone(
        "Creating a drawbridge, 5,000 blocks against 500",
        9,
        creations[0],
        creations[1],
        lambda gate_id: client.call("DELETE", f"/api/gates/{gate_id}"),
    )


def _volume(world: Installation) -> Iterator[Figure]:
    chunks, client = chunk_square(REGION_SIDE), world.connect()
    large, small = (partial(world.import_region, region_file(chunks[:n])) for n in (CHUNKS, CHUNKS // 10))
    # The imports stay, since deleting them goes on in the background and would slow the next.
    yield _compare("Importing a region, 1,000 chunks against 100", 3, large, small)

    path, lengths = f"{world.world_path}/blocks", (BOX_LENGTH, BOX_LENGTH // 10)
    large_put, small_put = (partial(client.call, "PUT", path, encode(full_box(n))) for n in lengths)
    yield _compare("Sending a box, 2,000,000 blocks against 200,000", 3, large_put, small_put)
    large_get, small_get = (partial(client.get, f"{path}?min=0,0,0&max={n - 1},99,99") for n in lengths)
    yield _compare("Reading a box, 2,000,000 blocks against 200,000", 5, large_get, small_get)
