"""The rows of `GateBlockSnapshot`, which repeat a gate's capture a block at a time.

MySQL takes a second over the rows of the largest gate, which is too long for one write. So they are added
in parts from the first on, and deleted in parts from the last. While some are missing the capture's count
tells so, and a reader adds the rest itself.
"""

from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from django.db.models import Exists, F, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Length
from numpy.typing import NDArray

from gates.errors import Conflict
from gates.geometry.cells import used_in
from gates.models import GateBlockSnapshot, GateCapture, GateStructure
from gates.services.materials import block_ref_ids
from gates.services.preparing import afterwards, is_preparing, prepared
from gates.services.records import insert_rows
from gates.services.writes import write

ROWS_AT_ONCE = 5000
_ENTITY_BYTES_AT_ONCE = 4 * 2**20
_MOST_READS = 10


def replace_rows(gate: GateStructure) -> None:
    """Give a saved gate the rows of its capture. Those that do not fit into this write follow it."""
    thin_out_rows(gate.pk)
    gate.snapshots.all().delete()
    if gate.capture and _add_rows(gate.pk, gate.capture, 0) < gate.capture.block_count:
        _complete_afterwards(gate.pk)


def thin_out_rows(gate_id: int) -> None:
    """Before a gate's rows are deleted: leave no more of them than one write can take."""
    rows = GateBlockSnapshot.objects.filter(gate_structure_id=gate_id)
    if rows.filter(Q(sort_order__gte=ROWS_AT_ONCE) | ~Q(block_entity="")).exists():
        prepared((_delete_later_parts, gate_id), partial(_delete_later_parts, gate_id, rows))


def _complete_afterwards(gate_id: int) -> None:
    afterwards((_complete, gate_id), partial(_complete, gate_id))


def _delete_later_parts(gate_id: int, rows: QuerySet[GateBlockSnapshot]) -> None:
    sizes, starts = np.array(list(rows.values_list(Length("block_entity"), flat=True))), [0]
    while (start := starts[-1] + _part_length(sizes[starts[-1] :])) < len(sizes):
        starts.append(start)
    for start in reversed(starts[1:]):
        write(rows.filter(sort_order__gte=start).delete)()
    if len(starts) > 1 and is_preparing():
        _complete_afterwards(gate_id)  # The write may yet be refused.


def _part_length(entity_sizes: NDArray[np.int64]) -> int:
    """Return how many of these rows fit into a write. That is at least one, if there is any."""
    totals = entity_sizes[:ROWS_AT_ONCE].cumsum()
    return min(len(totals), 1 + int(np.searchsorted(totals, _ENTITY_BYTES_AT_ONCE)))


def read_rows_of(gate: GateStructure, *columns: str) -> list[tuple[Any, ...]]:
    """Return some columns of all of a gate's rows, as they were at one moment."""
    stored = gate.snapshots.values_list("gate_structure__capture__block_count", *columns)
    for _ in range(_MOST_READS):
        rows = list(stored.all())
        if not rows or len(rows) == rows[0][0]:
            return [row[1:] for row in rows]
        _complete(gate.pk)
    raise Conflict(f"The blocks of {gate.name} keep changing. Try again, or recapture the gate.")


def complete_cut_rows(now: datetime) -> None:
    """Add the rows that a process died over."""
    last = GateBlockSnapshot.objects.filter(gate_structure=OuterRef("pk"), sort_order=OuterRef("last_row"))
    gates = GateStructure.objects.filter(capture__isnull=False).annotate(
        last_row=F("capture__block_count") - 1
    )
    for gate_id in gates.filter(~Exists(last)).values_list("pk", flat=True):
        _complete(gate_id)


def _complete(gate_id: int) -> None:
    """Add the rest of the present capture's rows. Whoever saves the next capture sees to its rows."""
    if capture := GateCapture.objects.defer("animation_blob").filter(gates=gate_id).first():
        capture.snapshot  # noqa: B018  Unpacked before the lock is taken.
        while _add_next_rows(gate_id, capture):
            pass


@write
def _add_next_rows(gate_id: int, capture: GateCapture) -> int:
    gate = GateStructure.with_staged.filter(pk=gate_id, capture=capture).first()
    if gate is None:
        return 0
    last = gate.snapshots.aggregate(last=Max("sort_order"))["last"]
    return _add_rows(gate_id, capture, 0 if last is None else last + 1)


def _add_rows(gate_id: int, capture: GateCapture, first: int) -> int:
    """Add a part of the rows, from a place in their order on, and return how many."""
    snapshot = capture.snapshot
    sizes = np.array([len(block.entity) for block in snapshot.palette])[snapshot.indices[first:]]
    indices = snapshot.indices[first : first + _part_length(sizes)]
    used = {index: snapshot.palette[index] for index in used_in(indices)}
    ref_ids = block_ref_ids(block.state for block in used.values())
    held = {index: (ref_ids[block.state], block.entity) for index, block in used.items()}
    offsets = snapshot.cells[first : first + len(indices)] - capture.anchor
    placed = zip(offsets.tolist(), indices.tolist(), strict=True)
    insert_rows(
        GateBlockSnapshot,
        "gate_structure_id, sort_order, relative_x, relative_y, relative_z, "
        "minecraft_block_ref_id, block_entity",
        [(gate_id, order, *offset, *held[index]) for order, (offset, index) in enumerate(placed, first)],
    )
    return len(indices)
