import pytest

from gates.models import MinecraftBlockRef
from tests.builds import PLANKS, STONE, fill

CLOSED = fill((0, 64, 0), (2, 67, 0), PLANKS)


@pytest.fixture
def url(gate):
    return f"/api/gates/{gate.pk}"


def row(x, y, **block):
    return {"relativeX": x, "relativeY": y, "relativeZ": 0, **block}


def blocks_of(api, url):
    rows = api.get(f"{url}/snapshots").json()
    assert [row["sortOrder"] for row in rows] == list(range(len(rows)))
    return [(row["relativeX"], row["relativeY"], row["blockData"]) for row in rows]


def test_rows_are_relative_to_the_anchor_and_in_order(api, url):
    assert blocks_of(api, url) == [(x, y, PLANKS) for y in range(4) for x in range(3)]


def test_bulk_replaces_all_rows(api, url):
    stone = MinecraftBlockRef.objects.get(namespace_key=STONE).pk
    rows = [row(0, 1, blockData="oak_stairs[half=top,facing=east]"), row(0, 0, minecraftBlockRefId=stone)]

    assert api.post(f"{url}/snapshots/bulk", rows).status_code == 200
    assert blocks_of(api, url) == [(0, 0, STONE), (0, 1, "minecraft:oak_stairs[facing=east,half=top]")]


def test_bulk_captures_a_gate_without_world_data(api, make_gate):
    url = f"/api/gates/{make_gate().pk}"
    api.post(f"{url}/snapshots/bulk", [row(0, 0, blockData=STONE), row(1, 0, blockData="chest")])

    assert blocks_of(api, url) == [(0, 0, STONE), (1, 0, STONE)]
    codes = {finding["code"] for finding in api.get(f"{url}/geometry").json()["findings"]}
    assert codes == {"REPLACED_BLOCKS", "UNKNOWN_PATH"}
    assert api.post(f"{url}/open").json()["changed"]


@pytest.mark.parametrize(
    "bad",
    [
        row(0, 0, blockData=STONE),
        row(1, 0),
        row(1, 0, blockData="stone run op me"),
        row(1, 0, minecraftBlockRefId=10**9),
        row(1, 0, blockData="oak_sign", blockEntity="{a:1}\nop me"),
        row("far", 0, blockData=STONE),
        row(10**12, 0, blockData=STONE),
        row(0, 255, blockData=STONE),
        row(100_000, 0, blockData=STONE),
        5,
    ],
)
def test_one_bad_row_changes_nothing(api, url, bad):
    assert api.post(f"{url}/snapshots/bulk", [row(0, 0, blockData=STONE), bad]).status_code == 400
    assert len(blocks_of(api, url)) == 12


def test_clearing_and_recapturing(api, url):
    assert api.delete(f"{url}/snapshots").status_code == 204
    assert (blocks_of(api, url), api.get(url).json()["captureStatus"]) == ([], "PENDING")

    assert api.post(f"{url}/recapture").json()["added"] == 12


def test_recapture_counts_the_difference(api, url, build):
    build(CLOSED | {(0, 64, 0): STONE, (1, 67, 0): "minecraft:air"})
    gate = api.post(f"{url}/recapture").json()
    assert [gate[name] for name in ("added", "removed", "changed", "blockCount", "revision")] == [
        0,
        1,
        1,
        11,
        2,
    ]


@pytest.mark.parametrize("lift", [1, 2, 4])
def test_recapture_never_takes_a_doorway_for_the_gate(api, url, build, lift):
    build(fill((0, 64 + lift, 0), (2, 67 + lift, 0), PLANKS))
    response = api.post(f"{url}/recapture?force=true")

    assert (response.status_code, response.json()["findings"][0]["code"]) == (409, "NOT_AT_REST")
    assert len(blocks_of(api, url)) == 12


def test_bulk_recapture_answers_for_each_gate(api, gate, make_gate, build):
    far = make_gate(name="Far", anchor_point=(99, 64, 0), reference_point1=(101, 64, 0))

    def statuses(body):
        return [
            (result["gateId"], result["status"])
            for result in api.post("/api/gates/bulk-recapture", body).json()
        ]

    assert statuses({}) == [(gate.pk, "UNCHANGED"), (far.pk, "UNKNOWN_BLOCKS")]
    build(CLOSED | {(0, 64, 0): STONE})
    assert statuses({"ids": [gate.pk, 9999]}) == [(gate.pk, "RECAPTURED"), (9999, "NOT_FOUND")]
    build({})
    assert statuses({"ids": [gate.pk]}) == [(gate.pk, "NOT_AT_REST")]
    assert statuses({"ids": []}) == []
