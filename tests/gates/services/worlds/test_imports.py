import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.utils import timezone

from gates.errors import Conflict
from gates.models.sources import WorldImport, WorldSection
from gates.services.records import delete_record
from gates.services.worlds import imports
from gates.services.worlds.file_imports import import_file
from gates.services.worlds.world_blocks import world_view
from gates.worldfiles.reader import read_world_file
from tests.builds import STONE
from tests.world_files import one_block_region, sponge, state_at

# Another server process, which stores some sections and then waits to be killed.
HALF_AN_IMPORT = """
import sys, django
django.setup()
from gates.models import World
from gates.services.worlds import file_imports
from gates.services.worlds import imports
from gates.services import writes
imports._BATCH_ROWS = 12
imports.register_materials = lambda _ids: (print("stored", flush=True), sys.stdin.read())
file_imports.import_file(World.objects.get(), open(sys.argv[1], "rb"), name="r", actor=writes.SERVER)
"""


def database_url():
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


@pytest.mark.django_db(transaction=True)
def test_a_killed_import_never_shows_and_is_cleared_away(world, tmp_path, pytestconfig):
    (file := tmp_path / "r.0.0.mca").write_bytes(one_block_region(STONE))
    env = os.environ | {"DATABASE_URL": database_url(), "DJANGO_SETTINGS_MODULE": "gatesite.settings"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", HALF_AN_IMPORT, file], env=env, cwd=pytestconfig.rootpath, **pipes
    ) as other:
        assert other.stdout.readline().strip() == b"stored"
        other.kill()

    imports.tidy_imports(WorldImport.objects.get().updated_at + timedelta(seconds=5))
    assert (WorldImport.objects.get().status, WorldSection.objects.count()) == ("IMPORTING", 24)
    assert state_at(world_view(world), (1, 64, 2)) is None

    imports.tidy_imports(timezone.now() + timedelta(minutes=1))
    assert (WorldImport.objects.get().status, WorldSection.objects.count()) == ("FAILED", 0)
    assert "Upload the file again" in WorldImport.objects.get().error


@pytest.mark.parametrize(
    "stop",
    [imports.remove_import, lambda _source: imports.tidy_imports(timezone.now() + timedelta(minutes=1))],
)
def test_an_import_that_was_removed_or_given_up_cannot_publish(world, actor, stop):
    contents = read_world_file(io.BytesIO(one_block_region(STONE)))
    source = imports.begin_import(world, contents, name="r", actor=actor)
    stop(source)
    with pytest.raises(Conflict):
        imports.fill_import(source, contents, None)
    assert not WorldSection.objects.exists()


def test_a_deleted_world_is_cleared_in_short_steps(world, actor, monkeypatch):
    monkeypatch.setattr(imports, "_PURGE_ROWS", 10)
    import_file(world, io.BytesIO(one_block_region(STONE)), name="r", actor=actor)
    delete_record(world)
    left = []
    for _ in range(3):
        imports.tidy_imports(timezone.now())
        left.append((WorldImport.objects.count(), WorldSection.objects.count()))
    assert left == [(1, 14), (1, 4), (0, 0)]


@pytest.mark.django_db(transaction=True)
def test_eight_imports_at_once_all_arrive(world, actor):
    def run(number):
        try:
            data = sponge({(0, 0, 0): f"mod:b{number}"}, (1, 40, 1), (number, 0, 0))
            import_file(world, io.BytesIO(data), name="b", actor=actor)
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run, range(8)))
    assert [state_at(world_view(world), (x, 0, 0)) for x in range(8)] == [f"mod:b{x}" for x in range(8)]
