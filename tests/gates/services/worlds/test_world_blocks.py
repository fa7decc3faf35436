import random

import numpy as np
import pytest

from gates.blocks.volume import UNKNOWN, Box
from gates.models import World
from gates.models.sources import WorldImport, WorldSection
from gates.services.worlds.block_boxes import upload_box
from gates.services.worlds.imports import move_import, remove_import
from gates.services.worlds.world_blocks import store_volume, world_version, world_view
from tests.builds import PLANKS, STONE, fill, volume_of
from tests.world_files import AIR, state_at

CUBE = Box((0, 0, 0), (3, 3, 3))


@pytest.fixture
def store(world, actor):
    return lambda state, box=CUBE: store_volume(
        world, volume_of(fill(box.min, box.max, state), box), name="b", actor=actor
    )


def test_the_newest_source_wins_cell_by_cell_through_moves_and_removals(world, actor):
    rng, layers = random.Random(1), {}

    def corner():
        return tuple(rng.randrange(-20, 10) for _ in "xyz")

    for number in range(12):
        box = Box.of_size(corner(), [rng.randrange(1, 20) for _ in "xyz"])
        blocks = {cell: f"mod:b{number}_{rng.randrange(3)}" for cell in fill(box.min, box.max, "")}
        layers[store_volume(world, volume_of(blocks, box), name="b", actor=actor)] = blocks
    for source in rng.choices(list(layers), k=8):
        step = np.subtract(origin := corner(), min(layers[source]))
        move_import(source, origin, actor=actor)
        layers[source] = {tuple((step + cell).tolist()): state for cell, state in layers[source].items()}
    for source in rng.sample(list(layers), 2):
        remove_import(source)
        del layers[source]

    found = world_view(world).read(Box((-20, -20, -20), (30, 30, 30)))

    known = np.argwhere(found.cells != UNKNOWN).tolist()
    states = {(x - 20, y - 20, z - 20): found.palette[found.cells[x, y, z]].state for x, y, z in known}
    assert states == {cell: state for blocks in layers.values() for cell, state in blocks.items()}


def test_worlds_are_apart_and_far_cells_are_unknown(world, store):
    store(STONE)
    assert state_at(world_view(World.objects.create(name="other")), (0, 0, 0)) is None
    assert [state_at(world_view(world), cell) for cell in [(0, 2**20, -16), (2**40, 0, 0)]] == [None, None]


def test_repeated_uploads_replace_each_other_but_no_import(world, actor, store):
    imported = store(STONE)
    for _ in range(5):
        upload_box(world, CUBE, {"palette": [], "blocks": []}, actor=actor)
    latest = upload_box(world, CUBE.grown(1), {"palette": [PLANKS], "blocks": [[1, 1, 1, 0]]}, actor=actor)

    assert list(WorldImport.objects.all()) == [latest, imported]
    assert WorldSection.objects.count() == 8 + 1
    assert [state_at(world_view(world), (at, at, at)) for at in (0, 1)] == [AIR, PLANKS]


@pytest.mark.parametrize("imports", [1, 10])
def test_reading_takes_three_queries(world, actor, store, imports, django_assert_num_queries):
    for number in range(imports):
        move_import(store(STONE), (5 * number, 1, 1), actor=actor)
    with django_assert_num_queries(3):
        world_view(world).read(Box((0, 0, 0), (10 * imports, 40, 40)))


def test_the_version_follows_every_change(world, actor, store):
    versions = [world_version(world)]
    source = store(STONE)
    for change in (
        lambda: store(PLANKS),
        lambda: move_import(source, (1, 1, 1), actor=actor),
        lambda: remove_import(source),
    ):
        change()
        versions.append(world_version(world))
    assert len(set(versions)) == 4
