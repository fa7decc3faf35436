import pytest

from gates.models import GateStructure
from tests.builds import PLANKS, STONE, fill

CLOSED = fill((0, 64, 0), (2, 67, 0), PLANKS)


@pytest.fixture
def url(gate):
    return f"/api/gates/{gate.pk}"


def codes(document):
    return [finding["code"] for finding in document["findings"]]


def test_a_preview_needs_no_name_and_saves_nothing(api_as, build, payload):
    build(CLOSED)
    del payload["name"], payload["districtId"]
    preview = api_as("read").post("/api/geometry/preview", payload).json()

    assert (preview["cellCount"], preview["blockCount"], preview["findings"]) == (12, 12, [])
    assert preview["materials"] == [{"namespaceKey": PLANKS, "count": 12}]
    assert len(preview["animation"]["frames"]) == 4
    assert not GateStructure.objects.exists()


@pytest.mark.parametrize(
    ("change", "code"),
    [({}, "UNKNOWN_BLOCKS"), ({"geometryWidth": 10**6, "geometryHeight": 10**6}, "TOO_LARGE")],
)
def test_design_faults_are_findings_in_a_200(api, payload, change, code):
    response = api.post("/api/geometry/preview", payload | change)
    assert (response.status_code, response.json()["animation"], codes(response.json())) == (200, None, [code])


def test_a_preview_needs_a_world(api, payload):
    del payload["domainId"]
    assert list(api.post("/api/geometry/preview", payload).json()["errors"]) == ["worldId"]


def test_a_stored_gate_does_not_overlap_its_own_preview(api, url):
    assert codes(api.post("/api/geometry/preview", api.get(url).json()).json()) == []


def test_geometry(api, url):
    assert api.get(f"{url}/geometry").json() == {
        "anchor": [0, 64, 0],
        "basis": {"right": [1, 0, 0], "up": [0, 1, 0], "outward": [0, 0, -1]},
        "hinges": [],
        "blockCount": 12,
        "materials": [{"namespaceKey": PLANKS, "count": 12}],
        "findings": [],
    }


def test_findings_take_in_a_gate_that_was_made_later(api, url, build, make_gate):
    build(CLOSED | fill((0, 70, 0), (2, 70, 0), STONE))
    points = {"anchor_point": (0, 70, 0), "reference_point1": (2, 70, 0), "reference_point2": (0, 70, 1)}
    make_gate(name="Hatch", geometry_height=1, **points)

    findings = {finding["code"]: finding for finding in api.get(f"{url}/geometry").json()["findings"]}
    assert "Hatch" in findings["PATH_CROSSES_GATE"]["message"]


def test_a_replaced_chest_stays_reported_after_an_edit(api, build, make_gate):
    build(CLOSED | {(1, 65, 0): "minecraft:chest[facing=north,type=single,waterlogged=false]"})
    url = f"/api/gates/{make_gate().pk}"
    api.put(url, {"animationDurationTicks": 20})

    (finding,) = api.get(f"{url}/geometry").json()["findings"]
    assert (finding["code"], finding["positions"]) == ("REPLACED_BLOCKS", [[1, 65, 0]])


def test_an_animation_has_an_etag_and_earlier_versions(api, url):
    first = api.get(f"{url}/animation")
    known = {"If-None-Match": first["ETag"]}
    assert api.get(f"{url}/animation", headers=known).status_code == 304

    api.put(url, {"travelBlocks": 2})
    assert api.get(f"{url}/animation", headers=known).json()["animationId"] != first.json()["animationId"]
    assert api.get(f"{url}/animation", {"animationId": first.json()["animationId"]}).json() == first.json()
    assert api.get(f"{url}/animation?animationId=never").status_code == 404


def test_a_deleted_gate_serves_its_versions_by_id(api, url):
    document, pose = api.get(f"{url}/animation").json(), api.get(f"{url}/pose?tick=30").json()
    version = {"animationId": document["animationId"]}
    assert api.delete(url).status_code == 204

    assert api.get(f"{url}/animation", version).json() == document
    assert api.get(f"{url}/pose", version | {"tick": 30}).json() == pose
    for missing in f"{url}/animation", f"{url}/animation?animationId=never":
        assert api.get(missing).status_code == 404
    assert api.get("/api/gates/999999/animation", version).status_code == 404


@pytest.mark.parametrize(
    ("query", "lift"),
    [("tick=0", 0), ("tick=30", 2), ("tick=9999", 4), ("state=open", 4), ("state=BROKEN", None)],
)
def test_a_pose_names_every_cell_that_the_gate_touches(api, url, query, lift):
    pose = api.get(f"{url}/pose?{query}").json()

    gate = {} if lift is None else fill((0, 64 + lift, 0), (2, 67 + lift, 0), PLANKS)
    expected = fill((0, 64, 0), (2, 71, 0), "minecraft:air") | gate
    assert {(x, y, z): pose["palette"][state] for x, y, z, state in pose["blocks"]} == expected


@pytest.mark.parametrize("query", ["", "tick=-1", "tick=soon", "state=JAMMED"])
def test_a_pose_needs_a_moment(api, url, query):
    assert api.get(f"{url}/pose?{query}").status_code == 400


def test_only_an_imminent_collision_pushes(api_as, url):
    # A lift of 4 in 60 ticks first moves at tick 8, as 4 x 8 / 60 rounds to 1.
    entities = [
        {"id": "bat", "min": [1.2, 68, 0.2], "max": [1.8, 68.9, 0.8]},
        {"id": 7, "min": [9, 64, 9], "max": [9.6, 65.8, 9.6]},
    ]
    client = api_as("read")

    def ask(tick):
        return client.post(
            f"{url}/collisions", {"tick": tick, "motion": "opening", "entities": entities}
        ).json()

    assert ask(5)[0] == {"id": "bat", "framesToCollision": 3, "push": None}
    assert ask(6) == [
        {"id": "bat", "framesToCollision": 2, "push": [0, 0, -0.5]},
        {"id": 7, "framesToCollision": None, "push": None},
    ]
    entities = [{"id": "bat"}]
    assert "entities" in ask(0)["errors"]
