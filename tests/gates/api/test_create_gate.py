import json

import pytest

from gates.models import District, Domain, GateStructure, MinecraftMaterialRef, Street
from tests.builds import PLANKS, STONE, fill, replay

CLOSED = fill((0, 64, 0), (2, 67, 0), PLANKS)


def test_a_gate_is_captured_and_its_animation_opens_and_closes_it(api, build, payload):
    build(CLOSED)
    response = api.post("/api/gates", payload)
    gate = response.json()

    assert (response.status_code, gate["captureStatus"], gate["blockCount"]) == (201, "CAPTURED", 12)
    animation = api.get(f"/api/gates/{gate['id']}/animation").json()
    assert (animation["gateId"], animation["animationId"]) == (gate["id"], gate["animationId"])
    opened = replay(CLOSED, animation)
    assert opened == fill((0, 68, 0), (2, 71, 0), PLANKS)
    assert replay(opened, animation, closing=True) == CLOSED


def test_defaults(api, payload):
    del payload["isActive"]
    gate = api.post("/api/gates", payload).json()
    expected = {
        "isActive": False,
        "canRespawn": True,
        "isDestroyed": False,
        "isInvincible": True,
        "isOpened": False,
        "healthCurrent": 500,
        "healthMax": 500,
        "respawnRateSeconds": 300,
        "regionClosedId": "",
        "animationTickRate": 1,
        "scanMaxBlocks": 500,
        "scanMaxRadius": 20,
        "tileEntityPolicy": "DECORATIVE_ONLY",
        "rotationMaxAngleDegrees": 90,
        "mirrorRotation": True,
        "revision": 1,
    }
    assert {name: gate[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("gate_type", "expected"),
    [
        ("sliding", ["PLANE_GRID", "VERTICAL", "UP", 60]),
        ("Trap", ["PLANE_GRID", "VERTICAL", "DOWN", 20]),
        ("DRAWBRIDGE", ["PLANE_GRID", "ROTATION", "OUTWARD", 80]),
        ("double-doors", ["FLOOD_FILL", "ROTATION", "OUTWARD", 40]),
    ],
)
def test_mode_motion_and_duration_follow_the_type(api, payload, gate_type, expected):
    seeds = {"leftDoorSeedBlock": [0, 64, 0], "rightDoorSeedBlock": '{"x":2,"y":64,"z":0}'}
    gate = api.post("/api/gates", payload | seeds | {"gateType": gate_type}).json()
    names = "geometryDefinitionMode", "motionType", "openDirection", "animationDurationTicks"
    assert [gate[name] for name in names] == expected


def test_input_is_tolerant_and_output_has_one_spelling(api, payload):
    planks, stone = (MinecraftMaterialRef.objects.get(namespace_key=key).pk for key in (PLANKS, STONE))
    sent = {
        "faceDirection": "NORTH_EAST",
        "anchorPoint": "[0, 64, 0]",
        "seedBlocks": None,
        "scanMaterialWhitelist": ["oak_planks", stone, "create:casing"],
        "fallbackMaterialRefId": 42,
        "healthMax": 1000,
        "slug": "ignored",
        "id": 999,
    }
    gate = api.post("/api/gates", payload | sent).json()

    assert (gate["faceDirection"], gate["anchorPoint"]) == ("north-east", '{"x":0,"y":64,"z":0}')
    assert json.loads(gate["scanMaterialWhitelist"]) == [planks, stone, "create:casing"]
    assert (gate["fallbackMaterialRefId"], gate["healthCurrent"], gate["slug"]) == (42, 1000, "portcullis")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("name", ""),
        ("gateType", "CATAPULT"),
        ("motionType", "ROTATION"),
        ("openDirection", "LEFT"),
        ("referencePoint1", [0, 64, 0]),
        ("anchorPoint", "here"),
        ("geometryWidth", 0),
        ("animationDurationTicks", 1201),
        ("animationTickRate", 0),
        ("healthMax", 0),
        ("healthCurrent", 501),
        ("tileEntityPolicy", "ALL"),
        ("scanMaterialWhitelist", ["oak_plank"]),
        ("fallbackMaterialRefId", 999_999),
        ("districtId", None),
    ],
)
def test_an_error_names_its_field(api, payload, field, value):
    response = api.post("/api/gates", payload | {field: value})

    assert (response.status_code, list(response.json()["errors"])) == (400, [field])
    assert not GateStructure.objects.exists()


def test_places_must_belong_together(api, payload, world, domain):
    foreign = District.objects.create(name="Far", domain=Domain.objects.create(name="Other", world=world))
    street = Street.objects.create(name="Lane", district=District.objects.create(name="Docks", domain=domain))

    assert "districtId" in api.post("/api/gates", payload | {"districtId": foreign.pk}).json()["errors"]
    assert "streetId" in api.post("/api/gates", payload | {"streetId": street.pk}).json()["errors"]


def test_names_are_unique_in_a_domain_whatever_their_case(api, payload):
    api.post("/api/gates", payload)
    assert "name" in api.post("/api/gates", payload | {"name": " PORTCULLIS "}).json()["errors"]


def test_slugs_are_safe_unique_and_never_all_digits(make_gate):
    names = ["North Gate", "north gate!", "123", "🏰", '"; /op me']
    assert [make_gate(name=name).slug for name in names] == [
        "north-gate",
        "north-gate-2",
        "gate-123",
        "gate",
        "op-me",
    ]


def test_a_design_error_stops_the_save(api, gate, payload):
    response = api.post("/api/gates", payload | {"name": "Twin"})

    assert response.status_code == 400
    assert "GATE_OVERLAP" in [finding["code"] for finding in response.json()["findings"]]
    assert GateStructure.objects.count() == 1


def test_without_blocks_a_gate_waits_and_is_captured_when_they_come(api, payload, build):
    gate = api.post("/api/gates", payload).json()
    url = f"/api/gates/{gate['id']}"
    assert (gate["captureStatus"], gate["animationId"]) == ("PENDING", None)
    assert api.get(f"{url}/animation").status_code == api.post(f"{url}/open").status_code == 409
    assert "UNKNOWN_BLOCKS" in [finding["code"] for finding in api.get(f"{url}/geometry").json()["findings"]]

    blocks = {**gate["neededBox"], "palette": [PLANKS], "blocks": [[*cell, 0] for cell in CLOSED]}
    assert api.put(f"/api/worlds/{gate['worldId']}/blocks", blocks).status_code == 200

    gate = api.get(url).json()
    assert (gate["captureStatus"], gate["blockCount"], gate["neededBox"]) == ("CAPTURED", 12, None)


def test_a_gate_captured_open_starts_open(api, build, payload):
    build(CLOSED)
    gate = api.post("/api/gates", payload | {"capturedOpen": True}).json()

    assert (gate["state"], gate["isOpened"]) == ("OPEN", True)
    animation = api.get(f"/api/gates/{gate['id']}/animation").json()
    assert replay(CLOSED, animation, closing=True) == fill((0, 60, 0), (2, 63, 0), PLANKS)
    assert api.delete(f"/api/gates/{gate['id']}").status_code == 204
