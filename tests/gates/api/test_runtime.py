from datetime import UTC, datetime

import pytest

from gates.models import Event
from gates.services import clock


@pytest.fixture(autouse=True)
def wait(time_machine):
    """Stop time. Returns a function that lets seconds pass, and then runs the clock."""
    time_machine.move_to(datetime(2030, 1, 1, tzinfo=UTC), tick=False)

    def wait(seconds):
        time_machine.shift(seconds)
        clock.tick()

    return wait


class Remote:
    def __init__(self, api, gate):
        self.api, self.url = api, f"/api/gates/{gate.pk}"

    def __getitem__(self, name):
        return self.api.get(self.url).json()[name]

    def post(self, action, **body):
        return self.api.post(f"{self.url}/{action}", body)

    def put(self, action="", **body):
        return self.api.put(f"{self.url}/{action}", body)


@pytest.fixture
def remote(api, gate):
    remote = Remote(api, gate)
    remote.put(isInvincible=False)
    Event.objects.all().delete()
    return remote


def events():
    return [event.type.removeprefix("gate.") for event in Event.objects.exclude(type="gate.updated")]


def test_a_motion_settles_by_the_clock(remote, wait):
    assert remote.post("open").json()["changed"]
    assert not remote.post("open").json()["changed"]
    wait(2.95)
    assert (remote["state"], remote["tick"], remote["isOpened"]) == ("OPENING", 59, False)
    wait(0.05)
    assert (remote["state"], remote["tick"], remote["isOpened"]) == ("OPEN", 60, True)
    assert events() == ["opening", "opened"]


def test_a_gate_reverses_from_where_it_is(remote, wait):
    remote.post("open")
    wait(1)
    gate = remote.post("close").json()["gate"]
    assert (gate["state"], gate["tick"], gate["motionId"]) == ("CLOSING", 20, 2)
    assert gate["motionStartedAt"] == Event.objects.last().data["motionStartedAt"] == "2030-01-01T00:00:01Z"
    assert Event.objects.last().data["tick"] == 20
    wait(0.95)
    assert (remote["state"], remote["tick"]) == ("CLOSING", 1)
    wait(0.05)
    assert events() == ["opening", "closing", "closed"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"isActive": False}, "inactive"), ({"isLocked": True}, "locked"), ({"healthCurrent": 0}, "broken")],
)
def test_a_gate_that_cannot_move_says_why(remote, change, reason):
    remote.put(**change)
    for action in "open", "close":
        response = remote.post(action)
        assert (response.status_code, reason in response.json()["detail"]) == (409, True)


def test_auto_close_counts_from_when_the_gate_is_open(remote, wait):
    remote.put(autoCloseSeconds=10)
    remote.post("open")
    wait(12.9)
    assert remote["state"] == "OPEN"
    wait(0.1)
    wait(3)
    assert events() == ["opening", "opened", "closing", "closed"]


def test_a_lock_holds_off_auto_close(remote, wait):
    remote.put(autoCloseSeconds=1, isOpened=True, isLocked=True)
    wait(100)
    assert remote["state"] == "OPEN"
    remote.put(isLocked=False)
    wait(0)
    assert (remote["state"], remote["tick"]) == ("CLOSING", 60)


def test_what_fell_due_during_downtime_happens_once(remote, wait):
    remote.put(autoCloseSeconds=5)
    remote.post("open")
    wait(3600)
    wait(0)
    assert events() == ["opening", "opened", "closing"]


def test_a_report_about_an_older_motion_changes_nothing(remote, wait):
    old = remote.post("open").json()["gate"]["motionId"]
    wait(1)
    remote.post("close")

    assert remote.put("state", isOpened=True, motionId=old).json()["state"] == "CLOSING"
    assert remote.put("state", isOpened=False, motionId=old + 1).json()["state"] == "CLOSED"


def test_a_jammed_gate_waits_and_goes_on_from_there(remote, wait):
    remote.post("open")
    wait(1.5)
    remote.put("state", isOpened=False, isJammed=True)
    wait(100)
    assert (remote["state"], remote["tick"]) == ("JAMMED", 30)
    remote.post("open")
    wait(1.5)
    assert remote["state"] == "OPEN"


@pytest.mark.parametrize(("reported", "kept"), [(24, 24), (0, 0), (999, 60)])
def test_a_jam_stops_at_the_tick_that_the_game_reports(remote, wait, reported, kept):
    remote.post("open")
    wait(1.5)
    assert remote.put("state", isJammed=True, tick=-1).status_code == 400
    remote.put("state", isJammed=True, tick=reported)
    assert (remote["state"], remote["tick"]) == ("JAMMED", kept)
    remote.post("open")
    assert remote["motionStartTick"] == kept


def test_an_empty_report_is_refused(remote):
    assert remote.put("state").status_code == 400


def test_an_invincible_gate_takes_no_damage(remote):
    remote.put(isInvincible=True)
    assert remote.post("damage", amount=9999).json()["healthCurrent"] == 500


def test_a_gate_breaks_at_0_and_respawns_closed_with_full_health(remote, wait):
    remote.put(isOpened=True)
    assert remote.post("damage", amount=499.5).json()["healthCurrent"] == 0.5
    gate = remote.post("damage", amount=100).json()
    names = "state", "healthCurrent", "isDestroyed", "isOpened", "isActive"
    assert [gate[name] for name in names] == ["BROKEN", 0, True, False, True]

    wait(299)
    remote.post("damage", amount=1)
    assert remote["state"] == "BROKEN"
    wait(1)
    assert [remote[name] for name in names] == ["CLOSED", 500, False, False, True]
    assert events() == ["opened", "damaged", "destroyed", "respawned"]


def test_without_respawn_a_gate_stays_broken_until_repaired(remote, wait):
    remote.put("state", isOpened=False, isDestroyed=True)
    remote.put(canRespawn=False)
    wait(10_000)
    assert remote.put("state", isOpened=True).status_code == 409

    gate = remote.post("repair").json()
    assert (gate["state"], gate["healthCurrent"]) == ("CLOSED", 500)


def test_health_can_be_set_within_its_range(remote):
    assert remote.put("health", healthCurrent=0).json()["state"] == "BROKEN"
    assert remote.put("health", healthCurrent=20).json()["state"] == "CLOSED"
    assert [remote.put("health", healthCurrent=bad).status_code for bad in (-1, 501, "NaN", None)] == [
        400
    ] * 4
    assert remote.post("damage", amount=-5).status_code == 400
    assert remote["healthCurrent"] == 20


def test_the_region_in_force_changes_when_the_gate_arrives(remote, wait):
    remote.put(regionClosedId="shut", regionOpenedId="passage")
    seen = []
    for action in "open", "close":
        seen.append(remote.post(action).json()["gate"]["regionInForce"])
        wait(3)
        seen.append(remote["regionInForce"])
    assert seen == ["shut", "passage", "passage", "shut"]
