"""The live count and the preview of a 20 x 25 drawbridge, in a full region and in a tiny world."""

from collections.abc import Iterator
from functools import partial

from benchmarks.builds import GROUND, HEIGHT, REGION_SIDE, WIDTH, chunk_square, design, region_file
from benchmarks.measuring import Figure, Target, Work, at_most, in_turns
from benchmarks.stage import Installation, Stage, encode

CORNER = 14, GROUND, 32
TINY_SIDE = 4  # In chunks: just the land that the bridge could reach.
ROUNDS = 100
# Two medians of the same work differ by a few percent.
NO_SLOWER = Target("the same, within 10%", high=1.1)


def start_draft() -> None:
    """Print the address of a draft's third step, with the drawbridge typed in."""
    from django.contrib.auth.models import User

    from gates.models import World
    from gates.names import snake
    from wizard.services import new_draft

    draft = new_draft(User.objects.get().pk, str(World.objects.get().pk))
    for name, value in (design(CORNER) | {"motionType": "ROTATION", "openDirection": "OUTWARD"}).items():
        draft.entries[snake(name)] = " ".join(map(str, value)) if isinstance(value, list) else str(value)
    draft.save()
    print(draft.url_of(3))


def _works(world: Installation, side: int) -> tuple[Work, Work, Work]:
    """Import a square of chunks, and return the calls for health, the live count and the preview."""
    world.import_region(region_file(chunk_square(side)))
    world.build_leaf(CORNER)
    browser, step = world.browser(), world.run(start_draft)
    typed = f"touched=geometry_height&geometry_height={HEIGHT}".encode()
    headers = {"HX-Request": "true", "Content-Type": "application/x-www-form-urlencoded"}
    count = partial(browser.call, "POST", step, typed, headers)
    client = world.connect()
    preview = partial(client.call, "POST", "/api/geometry/preview", encode(world.place | design(CORNER)))
    assert f"{WIDTH * HEIGHT} blocks".encode() in count() and b"frames" in count()
    assert f'"blockCount":{WIDTH * HEIGHT}'.encode() in preview() and b'"frames"' in preview()
    return partial(client.get, "/api/health"), count, preview


def previews(stage: Stage) -> Iterator[Figure]:
    works = *_works(stage.install(), REGION_SIDE), *_works(stage.install(), TINY_SIDE)
    health, count, preview, _, tiny_count, tiny_preview = in_turns(ROUNDS, *works)
    for work, full, tiny in (
        ("Live count", count, tiny_count),
        ("`/api/geometry/preview`", preview, tiny_preview),
    ):
        yield Figure(f"{work} in a full region, against `/api/health`", full, health, at_most(25))
        yield Figure(f"{work} in a full region, against a tiny world", full, tiny, NO_SLOWER)
