import pytest

from gates.blocks.catalogue import catalogue
from gates.models import Event, MinecraftMaterialRef


def test_places_are_created_read_changed_and_deleted(api):
    world = api.post("/api/worlds", {"name": "world"}).json()
    assert (world["minY"], world["maxY"], world["server"], world["dimensionKey"]) == (-64, 319, "", "")
    made, parent = [("worlds", world["id"])], {"worldId": world["id"]}
    for kind in "domain", "district", "street":
        response = api.post(f"/api/{kind}s", {"name": kind, **parent})
        assert response.status_code == 201
        assert api.get(f"/api/{kind}s", parent).json() == [response.json()]
        made.append((f"{kind}s", response.json()["id"]))
        parent = {f"{kind}Id": response.json()["id"]}

    in_use = api.delete(f"/api/worlds/{world['id']}")
    assert (in_use.status_code, "1 domain" in in_use.json()["detail"]) == (409, True)
    for kind, pk in reversed(made):
        assert api.put(f"/api/{kind}/{pk}", {"name": "New"}).json()["name"] == "New"
        assert api.delete(f"/api/{kind}/{pk}").status_code == 204


def test_missing_fields_are_named_together(api):
    problem = api.post("/api/streets", {}).json()
    assert problem["errors"].keys() == {"name", "districtId"}
    assert "districtId: This field is required." in problem["detail"]


def test_a_world_is_unique_by_server_and_name(api, world):
    assert "name" in api.post("/api/worlds", {"name": " WORLD "}).json()["errors"]
    assert api.post("/api/worlds", {"name": "world", "server": "lobby"}).status_code == 201


def test_names_compare_alike_on_every_database(api, world):
    def create(name):
        return api.post("/api/domains", {"name": name, "worldId": world.pk}).status_code

    assert [create(name) for name in ("Tor", "Tör", "🏰", "🐉", "🏰" * 255)] == [201] * 5
    assert [create(name) for name in ("TÖR", "🏰", "x" * 256, "a\0", "a\nb", " ")] == [400] * 6


def test_a_district_with_gates_stays_in_their_domain(api, gate):
    other = api.post("/api/domains", {"name": "Other", "worldId": gate.world_id}).json()
    assert (
        "domainId"
        in api.put(f"/api/districts/{gate.district_id}", {"domainId": other["id"]}).json()["errors"]
    )


def test_a_world_cannot_shrink_past_a_gate(api, gate):
    url = f"/api/worlds/{gate.world_id}"
    assert "Portcullis" in api.put(url, {"maxY": 70}).json()["errors"]["maxY"][0]
    assert api.put(url, {"maxY": 71}).status_code == 200
    assert Event.objects.last().type == "world.updated"


def test_the_catalogue_loads_by_itself(db):
    assert set(MinecraftMaterialRef.objects.values_list("namespace_key", flat=True)) == set(catalogue())


@pytest.mark.parametrize(
    ("search", "first"),
    [
        ("stone", "stone"),
        ("Oak Planks", "oak_planks"),
        ("minecraft:iron_b", "iron_bars"),
        ("craft", "crafter"),
    ],
)
def test_materials_are_found_best_first(api, search, first):
    assert api.get("/api/materials", {"search": search}).json()[0]["namespaceKey"] == f"minecraft:{first}"


def test_a_search_is_text_not_a_pattern(api):
    assert api.get("/api/materials", {"search": "%"}).json() == []
