import pytest


def at(x):
    return {"anchor_point": (x, 64, 0), "reference_point1": (x + 2, 64, 0), "reference_point2": (x, 64, 1)}


@pytest.fixture
def gates(gate, make_gate):
    make_gate(name="Östliche Falle", gate_type="TRAP", is_active=False, is_opened=True, **at(100))


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("gateType=trap", ["Östliche Falle"]),
        ("isActive=true", ["Portcullis"]),
        ("isActive=False&isOpened=1", ["Östliche Falle"]),
        ("state=closed", ["Portcullis"]),
        ("captureStatus=PENDING", ["Östliche Falle"]),
        ("searchTerm=falle östl", ["Östliche Falle"]),
        ("searchTerm=%25", []),
        ("streetId=1", []),
        ("worldId=0", []),
        ("domainId=", ["Portcullis", "Östliche Falle"]),
    ],
)
def test_filters(api, gates, query, names):
    assert [gate["name"] for gate in api.get(f"/api/gates?{query}").json()] == names


@pytest.mark.parametrize("name", ["gateType", "isActive", "domainId"])
def test_a_filter_that_cannot_be_read_is_refused(api, name):
    assert list(api.get(f"/api/gates?{name}=maybe").json()["errors"]) == [name]


def test_gates_of_a_domain(api, gates, domain):
    assert len(api.get(f"/api/gates/domain/{domain.pk}").json()) == 2


def test_nearby_gates_come_nearest_first(api, gates, world):
    def near(query):
        found = api.get(f"/api/gates/nearby?worldId={world.pk}&y=64&z=0&{query}").json()
        return [(gate["name"], gate["distance"]) for gate in found]

    assert near("x=50") == [("Portcullis", 50), ("Östliche Falle", 50)]
    assert near("x=51") == [("Östliche Falle", 49)]
    assert near("x=60&radius=60") == [("Östliche Falle", 40), ("Portcullis", 60)]
    assert "x" in api.get(f"/api/gates/nearby?worldId={world.pk}").json()["errors"]


@pytest.mark.parametrize("count", [1, 10])
def test_the_list_takes_three_queries_however_long(api, make_gate, count, django_assert_num_queries):
    for number in range(count):
        make_gate(name=f"Gate {number}", scan_material_whitelist=["stone"])
    api.get("/api/worlds")  # The first use of a key is written down.

    with django_assert_num_queries(3):  # The key, the gates, the ids of materials.
        assert len(api.get("/api/gates").json()) == count
