"""Keeping the tables of materials and block states complete."""

from collections.abc import Iterable

from django.db.models import Max

from gates.blocks.catalogue import block_type, catalogue
from gates.blocks.state import format_state, id_of
from gates.models import MinecraftBlockRef, MinecraftMaterialRef
from gates.services.writes import write


def _kind(state: str) -> str:
    known = block_type(state)
    return known.kind.upper() if known else "UNKNOWN"


def _category(block_id: str) -> str:
    known = block_type(block_id)
    if known is None:
        return "OTHER"
    if known.has_block_entity:
        return "FUNCTIONAL_BLOCKS"
    return "BUILDING_BLOCKS" if known.full_cube else "SHAPED_BLOCKS"


@write
def register_materials(states: Iterable[str]) -> None:
    """Give each block id a row, so that pickers also offer the blocks of mods and other versions."""
    materials = MinecraftMaterialRef.objects
    missing = {id_of(state) for state in states} - set(materials.values_list("namespace_key", flat=True))
    # Numbered here, so that every new installation gives a material the same id.
    first = (materials.aggregate(id=Max("id"))["id"] or 0) + 1
    materials.bulk_create(
        MinecraftMaterialRef(id=number, namespace_key=key, category=_category(key))
        for number, key in enumerate(sorted(missing), first)
    )


@write
def block_ref_ids(states: Iterable[str]) -> dict[str, int]:
    """Return the row id of each normalized state, adding the rows that are missing."""
    wanted = set(states)
    refs = MinecraftBlockRef.objects.filter(namespace_key__in={id_of(state) for state in wanted})
    known = {ref.state: ref.pk for ref in refs}
    if missing := sorted(wanted - known.keys()):
        MinecraftBlockRef.objects.bulk_create(
            MinecraftBlockRef(
                namespace_key=id_of(state),
                block_state_string=state.partition("[")[2].removesuffix("]"),
                logical_type=_kind(state),
            )
            for state in missing
        )
        known = {ref.state: ref.pk for ref in refs.all()}  # MySQL returns no ids from a bulk insert.
    return known


def default_state(block_id: str) -> str:
    known = block_type(block_id)
    return format_state(block_id, known.defaults if known else {})


def load_catalogue() -> None:
    register_materials(catalogue())
    block_ref_ids(map(default_state, catalogue()))
