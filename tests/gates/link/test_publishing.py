"""Publishing to a folder of this machine, and reading the world from it."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import requests
import time_machine
from django.utils import timezone

from gates.link import publishing, publishing_lease, swapping
from gates.link.files import WritableLocalFiles
from gates.link.models import Server
from gates.link.services import save_server
from gates.services.design.gates import update_gate
from gates.services.play import runtime
from gates.services.worlds.game_saves import capture_after_game_saves
from tests.builds import PLANKS, STONE, fill
from tests.gates.link.linked import FOLLOW_UP, add_server, leaf, pack_of, states
from tests.servers import Site, url_of_test_database

CLOSED, OPEN = leaf(0), leaf(0, opened=True)
HIGHER = fill((0, 69, 0), (2, 72, 0), PLANKS)


@pytest.fixture
def game(start_rehearsal, settings, tmp_path):
    settings.WORLDS_ROOT = tmp_path / "root"
    return start_rehearsal(tmp_path / "root" / "world", blocks=CLOSED)


@pytest.fixture
def server(world, game):
    return add_server(world, game, world_folder="world")


@pytest.fixture
def gate(server, make_gate):
    """Captured from the server's folder, with no upload."""
    return make_gate(animation_duration_ticks=8)


@pytest.fixture
def publish(api, server, game):
    def publish(status=200):
        response = api.post(f"/api/servers/{server.pk}/publish")
        assert response.status_code == status, response.text
        game.wait_until(lambda: not (game.must_load and game.ticking))
        return response.json()

    return publish


def packs(game):
    return sorted(path.name for path in (game.folder.path / "datapacks").iterdir())


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def move(game, gate, verb, blocks):
    game.command(f"function gatesite:{gate.slug}/{verb}")
    game.wait_until(lambda: game.blocks == blocks)


def raise_higher(gate, actor):
    return update_gate(gate.pk, {"travel_blocks": 5}, actor=actor, force=True)


def test_only_its_own_packs_are_touched(publish, game, gate, world, tmp_path):
    folder = game.folder.path / "datapacks"
    for name in "trees.zip", "gatesite-notes.txt", f"gatesite-other-{world.pk + 1}.zip":
        (folder / name).write_text("somebody else's")
    before = files_in(tmp_path)
    for ending in ".zip", " (1).zip", ".0123456789.zip.part":
        (folder / f"gatesite-world-{world.pk}{ending}").write_bytes(pack_of(world).getvalue())

    [name] = publish()["packs"]

    assert files_in(tmp_path) == before | {folder / name: pack_of(world).getvalue()}
    assert game.enabled_packs == [f"file/{name}"]
    move(game, gate, "open", OPEN)


def test_a_zip_in_use_keeps_its_bytes(publish, game, gate, actor):
    path = game.folder.path / "datapacks" / publish()["packs"][0]
    content = path.read_bytes()
    with path.open("rb") as held:
        raise_higher(gate, actor)
        assert publish()["packs"] == packs(game) != [path.name]
        assert held.read() == content


def test_a_zip_that_cannot_be_moved_is_disabled(publish, game, gate, actor, monkeypatch):
    """As on Windows. When the edit is taken back, that pack is enabled again."""
    [first], rename = publish()["packs"], WritableLocalFiles.rename

    def refuse_zips(files, path, to=None):
        if path.suffix == ".zip" or to is None:
            raise PermissionError
        rename(files, path, to)

    monkeypatch.setattr(WritableLocalFiles, "rename", refuse_zips)
    monkeypatch.setattr(WritableLocalFiles, "remove", refuse_zips)
    raise_higher(gate, actor)
    [second] = publish()["packs"]
    assert game.enabled_packs == [f"file/{second}"]

    update_gate(gate.pk, {"travel_blocks": gate.travel_blocks}, actor=actor)
    publish()
    assert game.enabled_packs == [f"file/{first}"]


def test_an_open_gate_that_is_unchanged_stays_open(publish, game, gate, actor):
    publish()
    move(game, gate, "open", OPEN)
    update_gate(gate.pk, {"name": "Renamed"}, actor=actor)

    assert publish()["moved"] == []
    assert game.blocks == OPEN


@pytest.mark.parametrize("locked", [False, True])
def test_a_changed_gate_is_closed_by_the_old_pack(publish, game, gate, actor, locked):
    publish()
    move(game, gate, "open", OPEN)
    raise_higher(gate, actor)
    runtime.set_lock(gate.pk, locked=locked, actor=actor)

    assert publish()["moved"] == [gate.name]
    assert game.blocks == CLOSED
    move(game, gate, "open", HIGHER)


@pytest.mark.parametrize("locked", [False, True])
def test_the_link_opens_a_changed_gate_again(
    running_link, running_clock, publish, game, gate, actor, api, locked
):
    publish()
    game.wait_until(lambda: states(gate) == ("CLOSED", "CLOSED"))
    raise_higher(gate, actor)
    runtime.open_gate(gate.pk, actor=actor)
    game.wait_until(lambda: states(gate) == ("OPEN", "OPEN"))
    assert game.blocks == OPEN
    runtime.set_lock(gate.pk, locked=locked, actor=actor)

    publish()

    game.wait_until(lambda: game.blocks == HIGHER and states(gate) == ("OPEN", "OPEN"))
    assert api.get("/api/servers").json()[0]["status"]["packUpToDate"]
    assert gate.is_locked == locked


def test_a_plugin_that_takes_the_scoreboard_command_does_not_hide_an_open_gate(publish, game, gate, actor):
    publish()
    move(game, gate, "open", OPEN)
    raise_higher(gate, actor)
    game.paper, game.plugins["scoreboard"] = True, lambda line: "Your sidebar is hidden."

    assert publish()["moved"] == [gate.name]
    assert game.blocks == CLOSED


def test_nothing_is_published_if_the_game_does_not_say_where_a_gate_stands(publish, game, gate, actor):
    old = publish()["packs"]
    move(game, gate, "open", OPEN)
    raise_higher(gate, actor)
    game.tamper = lambda line, reply: "" if line.startswith("scoreboard") else reply

    assert "where its gates stand" in publish(409)["detail"]
    assert packs(game) == old


@pytest.mark.parametrize("hindrance", ["paused", "blocked"])
def test_a_changed_gate_that_cannot_close_stops_it(publish, game, gate, actor, monkeypatch, hindrance):
    monkeypatch.setattr(swapping, "STILL_SECONDS", 0.5)
    old = publish()["packs"]
    move(game, gate, "open", OPEN)
    raise_higher(gate, actor)
    game.pause() if hindrance == "paused" else game.command(f"setblock 1 64 0 {STONE}")
    blocks = game.blocks

    assert f"{gate.name} did not get there" in publish(409)["detail"]
    assert (packs(game), game.blocks) == (old, blocks)


def test_the_old_pack_is_put_back_if_the_reload_is_cut_off(publish, game, gate, actor):
    old = publish()["packs"]
    raise_higher(gate, actor)
    game.lose_reply("reload")

    publish(409)
    assert packs(game) == old
    assert publish()["packs"] == packs(game) != old


def test_the_folder_of_another_world_is_noticed(publish, server, gate, start_rehearsal, settings):
    other = start_rehearsal(settings.WORLDS_ROOT / "copy")
    save_server(server, {"world_folder": "copy"})

    assert "did not load the pack" in publish(409)["detail"]
    assert packs(other) == []


def test_nothing_is_written_outside_the_root(publish, game, gate, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (game.folder.path / "datapacks").rmdir()
    (game.folder.path / "datapacks").symlink_to(outside)

    assert "lies outside" in publish(409)["detail"]
    assert list(outside.iterdir()) == []


def test_one_publishes_at_a_time(publish, gate):
    Server.objects.update(publishing_until=timezone.now() + timedelta(minutes=1))
    assert "already" in publish(409)["detail"]
    Server.objects.update(publishing_until=timezone.now() - timedelta(seconds=1))
    publish()


def test_a_long_publish_keeps_its_lease(transactional_db, publish, server, gate, game, monkeypatch):
    monkeypatch.setattr(publishing_lease, "RENEW_SECONDS", 0.02)

    with publishing_lease.publishing_lease(server):
        Server.objects.update(publishing_until=timezone.now())  # As if its time had run out.
        game.wait_until(Server.objects.filter(publishing_until__gt=timezone.now()).exists)
        assert "already" in publish(409)["detail"]

    publish()


def test_a_publish_that_stood_still_leaves_all_to_the_next(publish, gate, game, actor, monkeypatch):
    publish()
    raise_higher(gate, actor)
    later = []

    def stand_still(swap):
        """Its pack is uploaded, but not yet in place."""
        monkeypatch.undo()
        Server.objects.update(publishing_until=timezone.now())
        update_gate(gate.pk, {"travel_blocks": 6}, actor=actor)
        later.extend(publish()["packs"])
        game.received.clear()

    monkeypatch.setattr(publishing.Swap, "bring_gates_home", stand_still)

    assert "a later one has taken its place" in publish(409)["detail"]
    assert packs(game) == later
    assert "reload" not in game.received


@pytest.mark.slow
@pytest.mark.once
def test_a_killed_publish_is_not_in_the_way_for_long(
    transactional_db, publish, server, gate, game, actor, settings, tmp_path
):
    [old] = publish()["packs"]
    move(game, gate, "open", OPEN)
    raise_higher(gate, actor)
    game.pause()  # So the Publish waits for the gate to close, with its pack uploaded.
    ours = {"GATESITE_SECRET_KEY": settings.SECRET_KEY, "GATESITE_WORLDS_ROOT": str(settings.WORLDS_ROOT)}
    with Site(tmp_path / "data", url_of_test_database(), **ours) as site, ThreadPoolExecutor() as pool:
        headers, process = {"Authorization": f"Bearer {site.key()}"}, site.serve()
        url = f"{process.url}/api/servers/{server.pk}/publish"
        cut_short = pool.submit(requests.post, url, headers=headers, timeout=60)
        game.wait_until(lambda: len(packs(game)) == 2)
        process.kill()
    assert isinstance(cut_short.exception(), requests.ConnectionError)
    game.resume()

    assert "already" in publish(409)["detail"]
    with time_machine.travel(timezone.now() + timedelta(seconds=15)):
        assert publish()["packs"] == packs(game) != [old]


@pytest.mark.parametrize(
    ("folder", "ok", "words"),
    [
        ("world", True, "Found"),
        (".", True, "Found"),
        ("", True, "by hand"),
        ("wrold", False, "no level.dat"),
        ("..", False, "lies outside"),
    ],
)
def test_the_folder_check(server, game, api, settings, tmp_path, folder, ok, words):
    (settings.WORLDS_ROOT / "server.properties").write_text("level-name=world\n")
    Server.objects.update(world_folder=folder)
    before = files_in(tmp_path)

    check = api.post(f"/api/servers/{server.pk}/test").json()["checks"][-1]

    assert (check["name"], check["ok"], words in check["detail"]) == ("folder", ok, True)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("door", ["/gates/{}/recapture/", "/gates/recapture/", "/api/gates/bulk-recapture"])
def test_recapture_saves_the_world_first(admin_client, api, game, gate, door):
    game.command(f"setblock 1 65 0 {STONE}")
    (api.post if "api" in door else admin_client.get)(door.format(gate.pk), headers=FOLLOW_UP)

    assert list(game.received).count("save-all flush") == 1


def test_recapture_sees_what_was_just_built_and_works_with_the_server_stopped(api, game, gate):
    game.command(f"setblock 1 65 0 {STONE}")
    assert api.post(f"/api/gates/{gate.pk}/recapture").json()["changed"] == 1
    game.command(f"setblock 0 65 0 {STONE}")
    game.stop()
    assert api.post(f"/api/gates/{gate.pk}/recapture").json()["changed"] == 1


def test_recapture_is_refused_if_the_game_cannot_save(running_link, api, game, gate):
    game.wait_until(lambda: api.get("/api/servers").json()[0]["status"]["state"] == "CONNECTED")
    refusal = "Saving the game (this may take a moment!)Unable to save the game (is there enough disk space?)"
    game.tamper = lambda line, reply: refusal if line.startswith("save-all") else reply

    assert "disk may be full" in api.post(f"/api/gates/{gate.pk}/recapture").json()["detail"]


def test_a_waiting_gate_is_captured_once_the_game_has_saved(server, game, make_gate):
    points = {
        "anchor_point": [160, 64, 0],
        "reference_point1": [162, 64, 0],
        "reference_point2": [160, 64, 1],
    }
    gate = make_gate(**points)
    assert gate.capture is None
    with game.world() as world:
        world.blocks.update(leaf(10))
    game.save()

    capture_after_game_saves(timezone.now())

    gate.refresh_from_db()
    assert gate.capture.block_count == 12


def test_the_pages_know_that_the_world_is_read_from_its_server(server, world, admin_client):
    found = admin_client.get(f"/worlds/{world.pk}/found/").text

    assert "Search around the view" in found
    assert "was found" not in found  # Nothing has been searched.
    assert admin_client.get("/triggers/", follow=True).context["has_blocks"]
