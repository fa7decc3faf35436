"""A world's gates as a data pack."""

from collections.abc import Iterator
from typing import IO

from django.utils.text import slugify

from gates.datapack import PackGate, write_pack
from gates.errors import Conflict
from gates.geometry.design import TICKS_PER_SECOND
from gates.models import GateCapture, GateStructure, World


def pack_name(world: World) -> str:
    """Return a file name that is safe everywhere. The id keeps worlds of like names apart."""
    return "-".join(filter(None, ("gatesite", slugify(world.name)[:40], str(world.pk)))) + ".zip"


def export_pack(world: World, file: IO[bytes]) -> None:
    """Write the pack of the world's active, captured gates."""
    gates = list(world.gates.filter(is_active=True, capture__isnull=False))
    if not gates:
        raise Conflict(
            f"{world} has no gate that is both active and captured, so its data pack would be empty. "
            "Create a gate whose blocks are imported, make it active, and download again."
        )
    write_pack(file, world.name, _pack_gates(world, gates))


def _pack_gates(world: World, gates: list[GateStructure]) -> Iterator[PackGate]:
    for gate in gates:
        # Not `gate.capture`, which would keep every animation of the world in memory.
        capture = GateCapture.objects.defer("blocks_blob").get(pk=gate.capture_id or 0)
        yield PackGate(
            id=gate.pk,
            slug=gate.slug,
            name=gate.name,
            dimension=world.dimension,
            animation_id=capture.animation_id,
            animation=capture.animation,
            captured_open=capture.captured_open,
            auto_close_ticks=(gate.auto_close_seconds or 0) * TICKS_PER_SECOND,
        )
