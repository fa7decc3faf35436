import pytest

from gates.blocks.volume import Box
from gates.models import Domain, GateBlockSnapshot, GateStructure, World
from tests.builds import PLANKS, fill, replay


@pytest.fixture
def url(gate):
    return f"/api/gates/{gate.pk}"


@pytest.mark.parametrize("gate_type", ["SLIDING", "DRAWBRIDGE"])
def test_what_get_returns_put_accepts_and_nothing_changes(api, url, gate_type):
    api.put(url, {"gateType": gate_type, "scanMaterialWhitelist": [PLANKS]})
    before = api.get(url).json()
    assert api.put(url, before).json() == before


def test_a_rename_keeps_slug_blocks_and_other_fields(api, url):
    before = api.get(url).json()
    after = api.put(url, {"name": "North gate"}).json()
    assert {name for name in before if before[name] != after[name]} == {"name", "revision", "updatedAt"}


def test_motion_and_damage_are_no_revisions(api, url):
    api.put(url, {"isOpened": True, "healthCurrent": 10, "isLocked": True})
    gate = api.get(url).json()
    assert (gate["state"], gate["healthCurrent"], gate["isLocked"], gate["revision"]) == ("OPEN", 10, True, 1)


def test_a_stale_if_match_is_refused_and_changes_nothing(api, url):
    etag = api.get(url)["ETag"]
    assert api.put(url, {"animationDurationTicks": 80}, headers={"If-Match": etag}).status_code == 200

    assert api.put(url, {"animationDurationTicks": 20}, headers={"If-Match": etag}).status_code == 412
    assert api.delete(url, headers={"If-Match": etag}).status_code == 412
    assert api.get(url).json()["animationDurationTicks"] == 80


def test_the_domain_never_changes(api, url, world):
    other = Domain.objects.create(name="Other", world=world)
    assert list(api.put(url, {"domainId": other.pk}).json()["errors"]) == ["domainId"]


def test_a_new_type_brings_its_motion_and_recaptures(api, url):
    gate = api.put(url, {"gateType": "DRAWBRIDGE"}).json()

    assert (gate["motionType"], gate["openDirection"]) == ("ROTATION", "OUTWARD")
    assert gate["hingeAxis"] == '{"x":1,"y":0,"z":0}'
    closed = fill((0, 64, 0), (2, 67, 0), PLANKS)
    assert replay(closed, api.get(f"{url}/animation").json()) == fill((0, 64, -3), (2, 64, 0), PLANKS)


def test_a_change_of_motion_keeps_the_blocks_whatever_the_world_shows(api, url, build):
    build(fill((0, 68, 0), (2, 71, 0), PLANKS))  # Uploaded while the gate stood open.
    assert api.put(url, {"travelBlocks": 6}).json()["blockCount"] == 12

    closed = fill((0, 64, 0), (2, 67, 0), PLANKS)
    assert replay(closed, api.get(f"{url}/animation").json()) == fill((0, 70, 0), (2, 73, 0), PLANKS)


def test_a_selection_in_unknown_land_leaves_the_old_snapshot_stale(api, url, build):
    old = api.get(url).json()["animationId"]
    moved = {"anchorPoint": [100, 64, 0], "referencePoint1": [102, 64, 0], "referencePoint2": [100, 64, 1]}
    gate = api.put(url, moved).json()
    assert (gate["captureStatus"], gate["animationId"], gate["blockCount"]) == ("STALE", old, 12)

    build(fill((100, 64, 0), (102, 65, 0), PLANKS), Box((90, 50, -10), (110, 90, 10)))
    gate = api.get(url).json()
    assert (gate["captureStatus"], gate["blockCount"]) == ("CAPTURED", 6)


def test_an_animation_never_follows_a_gate_into_another_world(api, url):
    gate = api.put(url, {"worldId": World.objects.create(name="nether").pk}).json()
    assert (gate["captureStatus"], gate["animationId"]) == ("PENDING", None)
    assert not GateBlockSnapshot.objects.exists()


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("put", "", {"travelBlocks": 2}),
        ("put", "", {"geometryWidth": 2}),
        ("delete", "", None),
        ("delete", "/snapshots", None),
        ("post", "/snapshots/bulk", [{"relativeX": 0, "relativeY": 0, "relativeZ": 0, "blockData": "stone"}]),
    ],
)
def test_an_open_gate_is_not_stranded_unless_forced(api, url, method, path, body):
    api.put(f"{url}/state", {"isOpened": True})
    assert api.put(url, {"name": "Renaming is harmless"}).status_code == 200

    assert getattr(api, method)(url + path, body).status_code == 409
    assert getattr(api, method)(f"{url}{path}?force=true", body).status_code in (200, 204)


def test_deleting_takes_the_blocks_too(api, url):
    assert api.delete(url).status_code == 204
    assert not GateBlockSnapshot.objects.exists()
    assert [record.history_change_reason for record in GateStructure.history.all()] == ["Deleted", "Created"]


def test_history_names_the_key_and_the_door(api, url):
    api.put(url, {"healthMax": 100})
    record = GateStructure.history.first()

    assert (record.history_actor, record.history_door, record.health_max) == ("key admin", "API", 100)
    assert api.get(url).json()["healthCurrent"] == 100


def test_a_gate_captured_open_keeps_its_closed_pose_while_it_stands_in_it(api, build, make_gate):
    build(fill((0, 64, 0), (2, 67, 0), PLANKS))
    url = f"/api/gates/{make_gate(captured_open=True).pk}"
    api.put(f"{url}/state", {"isOpened": False})

    assert api.put(url, {"animationDurationTicks": 20}).status_code == 200
    assert api.put(url, {"travelBlocks": 3}).status_code == 409
    api.put(f"{url}/state", {"isOpened": True})
    assert api.put(url, {"travelBlocks": 3}).status_code == 200
