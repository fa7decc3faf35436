"""Reading and publishing over SFTP, against OpenSSH, and against hosts that misbehave."""

import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import paramiko
import pytest

from gates.blocks.volume import Box
from gates.link import sftp, sftp_files
from gates.link.files import check_folder
from gates.link.models import Server
from gates.link.services import save_server
from gates.services.worlds.world_blocks import world_view
from gates.services.writes import write
from gates.worldfiles.folder import RegionFolder
from tests.builds import PLANKS, STONE, fill
from tests.gates.link.linked import BAD_LOGIN, FOLLOW_UP, add_server, leaf
from tests.wizard.driving import Tab

FAR_LAND = {(16 * x, 64, 16 * z): STONE for x in range(10, 30, 2) for z in range(10, 30, 2)}


@pytest.fixture
def game(sshd, start_rehearsal):
    (sshd.home / "server.properties").write_text("level-name=castle\n")
    return start_rehearsal(sshd.home / "castle", blocks=leaf(0) | FAR_LAND)


@pytest.fixture
def server(world, game, sshd):
    return add_server(world, game, **sshd.start().login)


def folder_check(server):
    return check_folder(Server.objects.get(pk=server.pk))


def block_at(world, cell):
    volume = world_view(world).read(Box(cell, cell))
    index = volume.cells[0, 0, 0]
    return volume.palette[index].state if 0 <= index < len(volume.palette) else None


@pytest.mark.slow
def test_the_edit_loop_reads_only_the_chunks_needed(server, game, make_gate, api, monkeypatch):
    fetched, read = [], paramiko.SFTPFile._read

    def counted(file, size):
        fetched.append(read(file, size))
        return fetched[-1]

    monkeypatch.setattr(paramiko.SFTPFile, "_read", counted)
    gate = make_gate()
    assert gate.capture.block_count == 12
    assert 0 < sum(map(len, fetched)) < (game.folder.path / "region/r.0.0.mca").stat().st_size / 10

    url, packs = f"/api/servers/{server.pk}/publish", game.folder.path / "datapacks"
    first = api.post(url).json()["packs"]
    game.command(f"setblock 1 65 0 {STONE}")
    assert api.post(f"/api/gates/{gate.pk}/recapture").json()["changed"] == 1
    second = api.post(url).json()["packs"]

    assert first != second == [path.name for path in packs.iterdir()]
    game.wait_until(lambda: not game.must_load)
    game.command(f"function gatesite:{gate.slug}/open")
    opened = fill((0, 68, 0), (2, 71, 0), PLANKS) | {(1, 69, 0): STONE}
    game.wait_until(lambda: game.blocks == opened | FAR_LAND)


@pytest.mark.slow
def test_a_page_fetches_each_chunk_once(server, make_gate, admin_client, monkeypatch):
    gate, fetched, chunk = make_gate(), [], RegionFolder.chunk
    monkeypatch.setattr(RegionFolder, "chunk", lambda *given: fetched.append(given[1:3]) or chunk(*given))

    assert "Nothing found" in admin_client.get(f"/gates/{gate.pk}/", headers=FOLLOW_UP).text
    assert len(fetched) == len(set(fetched)) > 0


@pytest.mark.slow
def test_a_click_in_the_wizard_sees_the_servers_blocks(server, district, builder_client):
    tab = Tab(builder_client).open("/wizard/").to_geometry()
    tab.type(geometry_definition_mode="FLOOD_FILL").click((1, 65, 0))

    assert "oak_planks" in str(tab.draft.entries["scan_material_whitelist"])


@pytest.mark.slow
def test_readers_who_queue_for_a_slow_host_do_not_take_it_for_silent(server, monkeypatch):
    connection = sftp.Connection(sftp.Login.of(server))
    connection.call(lambda client: client.normalize("."))
    monkeypatch.setattr(sftp, "TIMEOUT_SECONDS", 1)

    with ThreadPoolExecutor(8) as pool, closing(connection):
        calls = [pool.submit(connection.call, lambda _: time.sleep(0.2)) for _ in range(8)]
        assert [call.exception() for call in calls] == [None] * 8


@pytest.mark.slow
def test_one_request_reads_for_a_limited_time(server, world, api, monkeypatch):
    def unknown():
        return api.get(f"/api/worlds/{world.pk}/blocks?min=0,64,0&max=0,64,0").json()["unknownCount"]

    assert unknown() == 0
    with monkeypatch.context() as patch:
        patch.setattr(sftp_files, "LONGEST_READING_SECONDS", 0)
        assert unknown() == 1
    assert unknown() == 0


@pytest.mark.slow
def test_the_host_key_is_pinned_until_an_admin_accepts_another(server, sshd, gate, game, api, admin_client):
    url, first = f"/api/servers/{server.pk}", sshd.fingerprint
    assert folder_check(server)["ok"]
    assert api.get(url).json()["sftp"]["hostKey"] in (sshd.folder / "host.pub").read_text()
    sshd.stop()
    sshd.new_key("host", "ecdsa")
    sshd.start()

    page = admin_client.get(f"/gates/{gate.pk}/", headers=FOLLOW_UP).text
    assert "on the world&#x27;s page" in page
    assert "save-all" not in page
    assert f"from {first} to {sshd.fingerprint}" in folder_check(server)["detail"]
    assert api.post(f"{url}/publish").status_code == 409
    assert "Accepted" not in (sshd.folder / "log").read_text()
    assert api.post(f"{url}/accept-host-key", {"fingerprint": first}).status_code == 409
    page = f"/servers/{server.pk}/host-key/"
    assert page in admin_client.post(f"/servers/{server.pk}/test/").text
    assert sshd.fingerprint in admin_client.get(page, headers=FOLLOW_UP).text
    admin_client.post(page, {"fingerprint": sshd.fingerprint})
    assert api.post(f"{url}/publish").status_code == 200


@pytest.mark.slow
def test_each_mistake_in_the_login_is_named(server, sshd):
    def detail(**values):
        return folder_check(save_server(server, sshd.login | values))["detail"]

    assert "refuses the SFTP user" in detail(sftp_private_key=sshd.new_key("other").read_text())
    assert "cannot be read" in detail(sftp_private_key=(sshd.folder / "user.pub").read_text())
    assert "no level.dat" in detail(world_folder="world")
    pasted = sshd.new_key("user", "rsa", "open sesame").read_text().replace("\n", "\r\n")
    assert "passphrase" in detail(sftp_private_key=pasted)
    assert "Found" in detail(sftp_private_key=pasted, sftp_password="open sesame", world_folder="castle/")


@pytest.mark.slow
def test_a_folder_that_cannot_be_written_is_named(server, sshd, game, gate, api):
    sshd.stop()
    sshd.start(read_only=True)

    assert "may read it and write" in api.post(f"/api/servers/{server.pk}/publish").json()["detail"]
    assert "reload" not in game.received


@pytest.mark.slow
def test_reading_goes_on_when_the_host_is_back(server, sshd, game, world, monkeypatch):
    monkeypatch.setattr(sftp_files, "RETRY_SECONDS", 0.2)
    assert block_at(world, (0, 64, 0)) == PLANKS
    sshd.stop()
    assert block_at(world, (0, 64, 0)) is None
    sshd.start()
    game.wait_until(lambda: block_at(world, (0, 64, 0)) == PLANKS)


@pytest.fixture
def start_peer():
    """Return a function that gives each connection to a handler. It returns the port and the connections."""
    with ExitStack() as running:

        def start(handle):
            listener, accepted = running.enter_context(socket.create_server(("127.0.0.1", 0))), []
            running.callback(listener.shutdown, socket.SHUT_RDWR)

            def serve():
                with suppress(OSError):
                    while True:
                        accepted.append(running.enter_context(listener.accept()[0]))
                        handle(accepted[-1])

            threading.Thread(target=serve, daemon=True).start()
            return listener.getsockname()[1], accepted

        yield start


def trickle(connection):
    for _ in range(100):
        connection.sendall(b"S")
        time.sleep(0.05)


@pytest.mark.parametrize(
    "peer",
    [lambda _: None, trickle, lambda c: c.sendall(b"220 FTP\r\n" * 200)],
    ids=["silent", "slow", "ftp"],
)
def test_a_bad_host_is_waited_for_once(peer, start_peer, world, gate, rehearsal, admin_client, monkeypatch):
    monkeypatch.setattr(sftp, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(sftp_files, "RETRY_SECONDS", 600)
    port, accepted = start_peer(peer)
    add_server(world, rehearsal, sftp_port=port, **BAD_LOGIN)

    assert admin_client.get("/").status_code == 200
    assert accepted == []
    assert "SFTP host and port" in admin_client.get(f"/worlds/{world.pk}/", headers=FOLLOW_UP).text
    assert admin_client.get(f"/gates/{gate.pk}/", headers=FOLLOW_UP).status_code == 200
    assert len(accepted) == 1
    # Not from the upload, which may be far older than the world.
    assert admin_client.post(f"/api/gates/{gate.pk}/recapture").status_code == 409


def test_no_write_waits_for_a_host(start_peer, world, rehearsal):
    port, accepted = start_peer(lambda _: None)
    add_server(world, rehearsal, sftp_port=port, **BAD_LOGIN)

    assert write(block_at)(world, (0, 64, 0)) is None
    assert accepted == []


def test_nothing_connects_while_links_are_off(start_peer, world, rehearsal, settings):
    port, accepted = start_peer(lambda _: None)
    server, settings.LINK = add_server(world, rehearsal, sftp_port=port, **BAD_LOGIN), False

    assert "GATESITE_LINK" in folder_check(server)["detail"]
    assert block_at(world, (0, 64, 0)) is None
    assert accepted == []


def test_a_password_signs_in(start_peer, world, rehearsal):
    """Against paramiko's server, since OpenSSH takes only the passwords of the system's accounts."""

    class Panel(paramiko.ServerInterface):
        def check_auth_password(self, user, password):
            return paramiko.AUTH_SUCCESSFUL if password == "secret" else paramiko.AUTH_FAILED

        def check_channel_request(self, kind, number):
            return paramiko.OPEN_SUCCEEDED

    class Files(paramiko.SFTPServerInterface):
        def stat(self, path):
            return paramiko.SFTPAttributes() if path == "level.dat" else paramiko.SFTP_NO_SUCH_FILE

    def handle(connection, key=paramiko.ECDSAKey.generate()):  # noqa: B008
        transport = paramiko.Transport(connection)
        transport.add_server_key(key)
        transport.set_subsystem_handler("sftp", paramiko.SFTPServer, Files)
        transport.start_server(server=Panel())

    server = add_server(world, rehearsal, sftp_port=start_peer(handle)[0], **BAD_LOGIN)
    assert folder_check(server)["ok"]
    assert "refuses the SFTP user" in folder_check(save_server(server, {"sftp_password": "x"}))["detail"]

    host = sftp_files.shared_host(Server.objects.get())
    with pytest.raises(sftp.LoginRefused):
        host.call(lambda files: files.stat("level.dat"))
    assert host.retry_at > time.monotonic() + 600  # Or an open page would get this address banned.
