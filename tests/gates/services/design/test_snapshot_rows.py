"""A large gate's rows are stored in several writes, and nobody is given a part of them."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gates.blocks.state import Block
from gates.services import clock
from gates.services.design import snapshot_rows
from gates.services.design.gates import delete_gate, update_gate
from tests.builds import PLANKS, STONE, fill

BLOCKS = fill((0, 64, 0), (2, 67, 0), PLANKS) | fill((1, 64, 0), (1, 67, 0), STONE)


@pytest.fixture
def gate(monkeypatch, build, make_gate):
    monkeypatch.setattr(snapshot_rows, "ROWS_AT_ONCE", 5)
    build(BLOCKS)
    return make_gate()


def served(api, gate, route="gates"):
    rows = api.get(f"/api/{route}/{gate.pk}/snapshots").json()
    assert [row["sortOrder"] for row in rows] == list(range(len(rows)))
    return {(row["relativeX"], row["relativeY"] + 64, row["relativeZ"]): row["blockData"] for row in rows}


def test_all_rows_are_there_when_a_write_returns(api, gate, actor):
    assert (gate.snapshots.count(), served(api, gate)) == (12, BLOCKS)

    update_gate(gate.pk, {"geometry_width": 2}, actor=actor)

    assert gate.snapshots.count() == 8
    assert served(api, gate) == {cell: state for cell, state in BLOCKS.items() if cell[0] < 2}


@pytest.mark.parametrize("route", ["gates", "GateStructures"])
def test_a_reader_who_comes_between_the_writes_gets_them_all(api, gate, route):
    gate.snapshots.filter(sort_order__gte=5).delete()

    assert served(api, gate, route) == BLOCKS


def test_the_clock_adds_what_a_crash_cut_off(gate):
    gate.snapshots.filter(sort_order__gte=1).delete()

    clock.tick()

    assert list(gate.snapshots.values_list("sort_order", flat=True)) == list(range(12))


def test_rows_are_deleted_in_parts_too(gate, actor):
    counts = []

    def count(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        if sql.startswith("DELETE") and "gateblocksnapshot" in sql:
            counts.append(context["cursor"].rowcount)
        return result

    with connection.execute_wrapper(count):
        delete_gate(gate.pk, actor=actor)

    assert counts == [2, 5, 5]


def test_an_edit_that_is_refused_late_leaves_every_row(api, gate):
    assert api.put(f"/api/gates/{gate.pk}", {"geometryWidth": 2, "healthCurrent": 1e6}).status_code == 400

    assert gate.snapshots.count() == 12


def test_long_texts_make_the_parts_smaller(monkeypatch, build, make_gate):
    sign = Block("minecraft:oak_wall_sign[facing=north,waterlogged=false]", '{text:"' + "x" * 91 + '"}')
    monkeypatch.setattr(snapshot_rows, "_ENTITY_BYTES_AT_ONCE", 400)
    build(dict.fromkeys(BLOCKS, sign))

    with CaptureQueriesContext(connection) as queries:
        gate = make_gate()

    inserts = [query["sql"] for query in queries if "INSERT INTO gates_gateblocksnapshot" in query["sql"]]
    assert [sql.split()[0] for sql in inserts] == ["4", "4", "4"]  # As in "4 times: INSERT".
    assert list(gate.snapshots.values_list("block_entity", flat=True)) == [sign.entity] * 12
