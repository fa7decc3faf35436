"""No page waits for a server, and those who must wait cannot take all of the web server's threads."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from html import unescape

import pytest
import requests
from django.utils import timezone

from gates.link import sftp, sftp_files
from gates.link.seats import FOR_ACTING, FOR_LOOKING
from gates.link.services import save_server
from gates.models.submissions import Submission
from gates.services.worlds import game_saves
from gates.views import repeats
from gatesite.server import THREADS
from tests.builds import STONE, fill
from tests.gates.link.linked import BAD_LOGIN, FOLLOW_UP, LEVER, add_control, add_server, leaf
from tests.gates.link.peers import Relay, listening, silent
from tests.servers import Site, url_of_test_database

AT = 1, 64, -3


@pytest.fixture
def uncaptured(make_gate):
    """A gate that waits for its blocks."""
    return make_gate(
        name="Far", anchor_point=[900, 64, 0], reference_point1=[902, 64, 0], reference_point2=[900, 64, 1]
    )


@pytest.fixture
def asked():
    """The connections that the silent server has had."""
    return []


@pytest.fixture
def silent_server(world, gate, rehearsal, asked):
    """Neither its RCON nor its SFTP ever answers."""
    with listening(lambda peer: asked.append(peer) or silent(peer)) as port:
        yield add_server(world, rehearsal, rcon_port=port, sftp_port=port, **BAD_LOGIN)


def pages_with_blocks(client, gate):
    """Return the pages that show something of the gate's world."""
    draft = client.get(f"/wizard/edit/{gate.pk}/").url.removesuffix("1/")
    return [
        f"/gates/{gate.pk}/",
        f"/worlds/{gate.world_id}/",
        f"/gates/{gate.pk}/clone/?name=Copy&district={gate.district_id}&anchor=16+64+0&facing=north",
        f"/gates/{gate.pk}/recapture/",
        f"/gates/{gate.pk}/history/{gate.history.first().history_id}/",
        *(f"{draft}{step}/" for step in (3, 4, 5, 6)),
    ]


def kind_of(url):
    """One draft stands for all, and so does one record of each kind in the admin."""
    path = url.partition("?")[0]
    return re.sub(r"\d+", "", path) if path.startswith("/admin/") else re.sub(r"[0-9a-f-]{36}", "", path)


def words_of(response):
    assert response.status_code == 200
    return re.sub(
        r"(?s)<time.*?</time>|<div hidden data-viewer-scene>.*?</div>|<.*?>", "", response.text
    ).split()


def test_a_page_says_that_it_is_reading_and_claims_nothing(silent_server, gate, admin_client, asked):
    others = ["/gates/recapture/", f"/servers/{silent_server.pk}/host-key/"]
    for url in *pages_with_blocks(admin_client, gate), *others:
        page = admin_client.get(url).text
        assert "data-follow-up" in page and 'class="reading' in page, url
        assert not re.search(
            "Nothing found|No problems|Nothing has changed|cannot be read|has changed", page
        ), url
    assert asked == []


@pytest.mark.slow
@pytest.mark.once
def test_no_page_that_links_lead_to_asks_a_server(uncaptured, silent_server, gate, admin_client, asked):
    add_control(gate.world, AT, gateId=gate.pk)
    waiting, seen = ["/", "/admin/", *pages_with_blocks(admin_client, gate)], {}

    while waiting:
        if (kind := kind_of(url := waiting.pop())) in seen:
            continue
        seen[kind] = response = admin_client.get(url, follow=True)
        assert asked == [], url
        if response["Content-Type"].startswith("text/html"):
            waiting += map(unescape, re.findall(r'<a [^>]*href="(/(?!api/|static/)[^"#]*)', response.text))

    assert uncaptured.capture is None
    some = uncaptured.get_absolute_url(), "/triggers/", f"/servers/{silent_server.pk}/"
    for url in *some, f"/admin/gates/gatestructure/{gate.pk}/change/":
        assert seen[kind_of(url)].status_code == 200


def test_the_map_opens_without_the_host_in_a_world_of_uploads_alone(silent_server, gate, admin_client, asked):
    gate.delete()

    assert admin_client.get(f"/triggers/?world={gate.world_id}").status_code == 200
    assert asked == []


def test_a_refused_form_comes_back_without_the_host(silent_server, world, admin_client, asked):
    refused = admin_client.post(f"/worlds/{world.pk}/imports/")

    assert refused.status_code == 400
    assert f'hx-get="/worlds/{world.pk}/?"' in refused.text
    assert asked == []


@pytest.mark.slow
def test_a_follow_up_brings_what_a_local_folder_shows(
    world, sshd, start_rehearsal, make_gate, admin_client, settings
):
    settings.WORLDS_ROOT = sshd.home
    game = start_rehearsal(sshd.home / "castle", blocks=leaf(0) | leaf(1) | {AT: LEVER})
    server, gate = add_server(world, game, world_folder="castle"), make_gate()
    add_control(world, AT, gateId=gate.pk)
    game.command(f"setblock 1 65 0 {STONE}")
    game.save()
    pages = pages_with_blocks(admin_client, gate)
    assert [url for url in pages if "Reading from" in admin_client.get(url).text] == []
    local = [words_of(admin_client.get(url, headers=FOLLOW_UP)) for url in pages]
    assert "The world data differs" in " ".join(local[0])

    save_server(server, sshd.start().login)

    assert [words_of(admin_client.get(url, headers=FOLLOW_UP)) for url in pages] == local


def test_a_page_that_shows_a_failure_is_left_alone_while_that_lasts(silent_server, gate, admin_client, asked):
    host = sftp_files.shared_host(silent_server)
    host.failure, host.retry_at = "It is down.", float("inf")
    url = f"/worlds/{gate.world_id}/"

    page = admin_client.get(url, headers=FOLLOW_UP).text

    assert "It is down." in page and '"again"' in page
    assert admin_client.get(url, headers={"Gatesite-Follow-Up": "again"}).status_code == 204


def test_without_a_seat_each_is_told_to_come_back(silent_server, gate, admin_client, api, asked):
    with ExitStack() as taken:
        for seats in FOR_LOOKING, FOR_ACTING:
            for _ in range(seats.each):
                taken.enter_context(seats.take(silent_server.pk))

        for url in *pages_with_blocks(admin_client, gate), f"/servers/{silent_server.pk}/host-key/":
            assert admin_client.get(url, headers=FOLLOW_UP).status_code == 204, url
        assert admin_client.get(f"/worlds/{gate.world_id}/scene?min=0,64,0&max=0,64,0").status_code == 429
        form = {"world": gate.world_id, "position": "16 64 0"}
        back = admin_client.post("/wizard/suggested/", form, headers={"Referer": "/worlds/"}, follow=True)
        assert back.redirect_chain == [("/worlds/", 302)] and "Try again in a few seconds" in back.text
        refused = api.post(f"/api/gates/{gate.pk}/recapture")
        assert (refused.status_code, "Try again" in refused.json()["detail"]) == (409, True)
    assert asked == []


def test_only_a_few_repeats_of_a_form_wait_for_its_answer(gate, admin_client, monkeypatch):
    waited, url = [], f"/gates/{gate.pk}/recapture/"
    monkeypatch.setattr(repeats, "_claim_within", lambda _, seconds: waited.append(seconds) or Submission())

    admin_client.post(url, {"csrfmiddlewaretoken": "same"})
    with repeats._waiting_long, repeats._waiting_long:
        page = admin_client.post(url, {"csrfmiddlewaretoken": "same"}, follow=True)

    assert waited == [1, 30, 1]
    assert "has no answer yet" in page.text


@pytest.mark.slow
@pytest.mark.once
def test_a_crowd_at_a_silent_server_leaves_threads_for_pages(
    transactional_db, world, gate, rehearsal, admin_client, settings, tmp_path
):
    let_go = threading.Event()
    with (
        listening(lambda _peer: let_go.wait(120)) as port,
        Site(tmp_path / "data", url_of_test_database(), GATESITE_SECRET_KEY=settings.SECRET_KEY) as site,
        ThreadPoolExecutor(4 * THREADS) as pool,
    ):
        server = add_server(world, rehearsal, rcon_port=port, sftp_port=port, **BAD_LOGIN)
        pages, root = pages_with_blocks(admin_client, gate), site.serve().url
        admin_client.get(pages[0])
        cookies = {name: cookie.value for name, cookie in admin_client.cookies.items()}

        def send(method, url, **headers):
            headers |= {"X-CSRFToken": cookies[settings.CSRF_COOKIE_NAME]}
            return requests.request(method, root + url, cookies=cookies, headers=headers, timeout=60)

        looks = [*pages, f"/worlds/{world.pk}/scene?min=0,64,0&max=0,64,0"]
        acts = [f"/servers/{server.pk}/test/", f"/servers/{server.pk}/host-key/", pages[3]]
        crowd = [pool.submit(send, "GET", url, **FOLLOW_UP) for url in looks * 3]
        crowd += [pool.submit(send, "POST", url, **FOLLOW_UP) for url in acts * 8]
        seats = FOR_LOOKING.each + FOR_ACTING.each
        rehearsal.wait_until(lambda: sum(not one.done() for one in crowd) <= seats)

        page = send("GET", pages[0])
        still_waiting = sum(not one.done() for one in crowd)
        let_go.set()

        assert "Reading from the server" in page.text
        assert still_waiting > 0
        assert max(one.result().status_code for one in crowd) < 500


@pytest.mark.slow
def test_the_clock_goes_on_while_a_host_withholds_the_blocks_that_a_gate_waits_for(
    transactional_db, world, uncaptured, sshd, start_rehearsal, monkeypatch
):
    monkeypatch.setattr(sftp, "TIMEOUT_SECONDS", 60)
    game = start_rehearsal(sshd.home / "castle", blocks=fill((900, 64, 0), (902, 67, 0), STONE))
    with listening(relay := Relay(sshd.start().port)) as port:
        add_server(world, game, world_folder="castle", **sshd.login | {"sftp_port": port})
        relay.flowing.clear()
        for _ in range(2):
            game_saves.capture_after_game_saves(timezone.now())
        (reader,) = (thread for thread in threading.enumerate() if thread.name == "game saves")

        relay.flowing.set()
        reader.join()

    uncaptured.refresh_from_db()
    assert uncaptured.block_count == 12
