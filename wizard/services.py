"""Every write to a draft, and turning one into a gate."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.utils import timezone

from gates.blocks.volume import Point, Points
from gates.errors import Invalid
from gates.inputs import read_points
from gates.models import GateStructure
from gates.services.design.gates import plan_create, plan_update
from gates.services.design.surveys import fitted_values
from gates.services.planning import Commit, Readings, plan_then_commit
from gates.services.values import Errors
from gates.services.worlds.links import is_remote
from gates.services.worlds.world_blocks import world_view
from gates.services.writes import Actor, write
from wizard import fitting, grants, single_blocks, switches
from wizard.entries import (
    PLACES,
    Entries,
    blank_entries,
    differing,
    edited_values,
    entries_of,
    entry_of,
    values_of,
    world_in,
)
from wizard.following import follow
from wizard.forms import BASICS, STEPS
from wizard.look import Look
from wizard.models import Draft
from wizard.places import FIRST_NAMES, MODELS, add_places, settle_places
from wizard.pointing import Click, apply_click
from wizard.submission import UNREADABLE, Submission, require_choice
from wizard.suggestions import select_whole_gate

KEEP_FINISHED = timedelta(days=1)
# What a button beside the preview may change.
_MENDABLE = {
    *(
        "face_direction",
        "travel_blocks",
        "animation_duration_ticks",
        "animation_tick_rate",
        "scan_max_radius",
    ),
    *("scan_max_blocks", "scan_gate_plane", "scan_material_whitelist", "scan_material_blacklist"),
    *single_blocks.LISTS.values(),
    *fitting.FITTED,
    "rotation_max_angle_degrees",
}


def new_draft(user_id: int, world: str = "") -> Draft:
    """Return an unsaved draft, with every place chosen that has only one answer."""
    entries = blank_entries() | {"world": world}
    settle_places(entries)
    entries |= {
        f"new_{place}": name for place, name in FIRST_NAMES.items() if not MODELS[place].objects.exists()
    }
    return Draft(user_id=user_id, entries=entries)


def _begin_edit(draft: Draft, gate: GateStructure) -> None:
    draft.original = entries_of(gate)
    grants.load_rows(draft.original, gate)
    draft.entries, draft.seen_revision = dict(draft.original), gate.revision


def has_changes(draft: Draft) -> bool:
    entries, original = draft.entries, draft.original
    return not draft.is_edit or bool(
        edited_values(entries, original)
        or any(grants.row_changes(entries, original))
        or switches.changes_in(draft)
    )


@write
def open_edit(user_id: int, gate_id: int) -> Draft:
    """Return the user's unfinished edit of a gate, or one that starts from the gate as it is now."""
    gate = GateStructure.objects.get(pk=gate_id)
    draft = Draft.objects.filter(user_id=user_id, gate=gate, is_finished=False).first()
    if draft is None or not has_changes(draft):
        draft = draft or Draft(user_id=user_id, gate=gate)
        _begin_edit(draft, gate)
        draft.step = BASICS
        draft.save()
    return draft


@write
def record(
    user_id: int,
    key: UUID,
    submission: Submission,
    *,
    leaving: bool = False,
    gate_cells: Points | None = None,
    clicked_gates: Mapping[Point, Entries] | None = None,
) -> tuple[Draft, Errors]:
    """Store what a page sent, right or wrong. Also return why a place could not be added.

    When the admin is `leaving` step 1 for the next, the places that they named are added.
    `gate_cells` serve a click on a switch, and `clicked_gates` one on a gate: the engine, which finds them,
    must not run under the lock.
    """
    draft = Draft.objects.filter(key=key).first()
    if draft is None and submission.step == BASICS and "unsaved" in submission.data:
        draft = Draft(key=key, user_id=user_id, entries=blank_entries())
        # What was preselected on the page was never touched.
        given = (*PLACES, *(f"new_{place}" for place in FIRST_NAMES))
        draft.entries |= {name: submission.data.get(name, "")[:255] for name in given}
        draft.entries["lacking_places"] = [
            place for place in FIRST_NAMES if draft.entries[f"new_{place}"] and not draft.entries[place]
        ]
    if draft is None or draft.user_id != user_id:
        raise Draft.DoesNotExist
    overtaken = submission.page and submission.page == draft.last_page and submission.turn <= draft.last_turn
    if draft.is_finished or overtaken:
        return draft, {}

    before = draft.entries
    entered = submission.entered(before)
    if draft.is_edit:
        entered.pop("domain", None)
    entries = draft.entries = before | entered
    follow(entries, before, draft.original, entered)
    fitting.note_set_by_hand(entries, differing(entered, before))
    if submission.step == BASICS:
        settle_places(entries, differing(entries, before), domain_fixed=draft.is_edit)
    errors: Errors = {}
    for action in submission.actions_after(draft.last_turn if submission.page == draft.last_page else 0):
        subject = switches.subject_of(action, submission.step)
        errors |= (
            _act(draft, action, clicked_gates or {})
            if subject is None
            else switches.apply_change(draft, subject, gate_cells)
        )
    if leaving and submission.step == BASICS:
        errors |= add_places(entries, PLACES[-1], domain_fixed=draft.is_edit)
    draft.awaits_fit = not draft.is_edit and (draft.has_unfinished_fit or fitting.needs_fit(entries, before))

    draft.step, draft.last_page, draft.last_turn = submission.step, submission.page, submission.turn
    draft.save()
    return draft, errors


def fit(draft: Draft, look: Look) -> Draft:
    """Return the draft fitted to its doorway, if it awaits that. The engine runs outside the lock."""
    if not draft.awaits_fit:
        return draft
    try:
        gate = look.gate(values_of(draft.entries), None)
        if is_remote(gate.world):
            draft.has_unfinished_fit = True
            write(Draft.objects.filter(pk=draft.pk).update)(has_unfinished_fit=True)
        fitted = fitted_values(gate, look.around(gate.world))
    except Invalid:  # It is half described.
        fitted = {}
    entries = dict(draft.entries)
    fitting.apply_fit(entries, fitted)
    return _store_fit(draft, fitted) if entries != draft.entries or draft.has_unfinished_fit else draft


@write
def _store_fit(seen: Draft, values: dict[str, Any]) -> Draft:
    draft = Draft.objects.get(pk=seen.pk)
    # A later request that has changed the selection brings its own fit.
    if not draft.is_finished and not fitting.causes_differ(draft.entries, seen.entries):
        before, draft.has_unfinished_fit = dict(draft.entries), False
        fitting.apply_fit(draft.entries, values)
        follow(draft.entries, before, draft.original, ())
        draft.save()
    return draft


def _act(draft: Draft, action: dict[str, Any], clicked_gates: Mapping[Point, Entries]) -> Errors:
    entries = draft.entries
    match action:
        case {"do": "add-place", "subject": str(place)} if place in PLACES:
            if not entries[f"new_{place}"].strip():
                return {f"new_{place}": [f"Type a name for the {place}."]}
            return add_places(entries, place, domain_fixed=draft.is_edit)
        case {"do": "add-places"}:
            return add_places(entries, PLACES[-1], domain_fixed=draft.is_edit)
        case {"do": "add-grant"}:
            grants.add_row(entries)
        case {"do": "remove-grant", "subject": str(row)}:
            grants.remove_player(entries, row)
        case {"do": "forget-click"}:
            entries["first_click"] = ""
        case {"do": "click", "cell": [_, _, _] as cell, "camera": [_, _, _] as camera}:
            _click(entries, Click(*_read_cells([cell]), *_read_cells([camera])), clicked_gates)
        case {"do": "paint", "tool": str(tool), "cells": list(cells)} if tool in single_blocks.LISTS:
            single_blocks.paint(entries, tool, _read_cells(cells))
        case {"do": "paint", "tool": "air", "cells": list(cells), "material": str(material)}:
            single_blocks.paint(entries, "add", _read_cells(cells))
            entries["leaf_material"] = entries["leaf_material"] or material[:255]  # Air needs one.
        case {"do": "undo"}:
            single_blocks.undo(entries)
        case {"do": "redo"}:
            single_blocks.redo(entries)
        case {"do": "clear-single-blocks"}:
            single_blocks.clear(entries)
        case {"do": "fix", "values": dict(values)} if values.keys() <= _MENDABLE:
            _mend(draft, values)
        case _:
            raise Invalid(UNREADABLE)
    return {}


def _read_cells(cells: list[object]) -> list[Point]:
    try:
        return read_points(cells)
    except ValidationError as error:
        raise Invalid(error.messages[0]) from error


def _click(entries: Entries, click: Click, clicked_gates: Mapping[Point, Entries]) -> None:
    if select_whole_gate(entries, clicked_gates.get(click.cell)):
        return
    if world := world_in(entries):
        apply_click(entries, click, world_view(world))


def _mend(draft: Draft, values: dict[str, Any]) -> None:
    before = dict(draft.entries)
    for name, value in values.items():
        if name in single_blocks.LISTS.values() and isinstance(value, list):
            value = entry_of(name, _read_cells(value))
        if name in ("captured_open", "travel_blocks") and isinstance(value, bool | None):
            value = entry_of(name, value)
        if not isinstance(value, str | int if isinstance(before[name], str) else type(before[name])):
            raise Invalid(UNREADABLE)
        require_choice(name, value)
        draft.entries[name] = str(value) if isinstance(before[name], str) else entry_of(name, value)
    follow(draft.entries, before, draft.original, values)
    fitting.note_set_by_hand(draft.entries, values)


@write
def note_step(draft: Draft, step: int) -> None:
    """Remember where to resume."""
    if step in STEPS:
        Draft.objects.filter(pk=draft.pk).update(step=step)


def values_to_save(draft: Draft) -> dict[str, Any]:
    return edited_values(draft.entries, draft.original) if draft.is_edit else values_of(draft.entries)


@write
def rebase(draft_id: int, revision: int) -> None:
    """Put an edit's changes on top of the revision that the admin has now seen, if it is the newest."""
    draft = Draft.objects.select_related("gate").get(pk=draft_id)
    if draft.is_finished or draft.gate is None or draft.gate.revision != revision:
        return
    rows = {"grants", *grants.entry_names(draft.entries)}
    mine = {
        name: value for name, value in differing(draft.entries, draft.original).items() if name not in rows
    }
    changed, removed = grants.row_changes(draft.entries, draft.original)
    _begin_edit(draft, draft.gate)
    theirs = dict(draft.entries)
    draft.entries |= mine
    follow(draft.entries, theirs, draft.original, [*mine, "geometry_width"])
    for row in removed:
        grants.remove_row(draft.entries, row)
    for row, values in changed.items():
        grants.put_row(draft.entries, row, values)
    draft.save()


def finish(draft_id: int, *, actor: Actor, force: bool = False) -> GateStructure:
    """Create or change the gate, with its access list. However often it is asked, this happens once."""

    def plan(readings: Readings) -> Commit[GateStructure]:
        # A second click plans beside the first, finds the draft changed at its commit, and plans again.
        readings.read(Draft.objects.filter(pk=draft_id).values_list("is_finished", "updated_at").first)
        draft = Draft.objects.select_related("gate").get(pk=draft_id)
        gate, values = draft.gate, values_to_save(draft)
        if gate is None:
            planned = plan_create(readings, values, actor=actor)
        elif draft.is_finished:
            return lambda: gate
        else:
            planned = plan_update(
                readings, gate.pk, values, actor=actor, seen_revision=draft.seen_revision, force=force
            )
        return lambda: _close_draft(draft, planned.commit(), actor)

    return plan_then_commit(plan)


def _close_draft(draft: Draft, gate: GateStructure, actor: Actor) -> GateStructure:
    grants.save_rows(gate, draft.entries, draft.original, actor)
    switches.save(gate, draft, actor)
    draft.gate, draft.is_finished = gate, True
    draft.save()
    Draft.objects.filter(is_finished=True, updated_at__lt=timezone.now() - KEEP_FINISHED).delete()
    return gate


@write
def discard(user_id: int, key: UUID) -> None:
    Draft.objects.filter(user_id=user_id, key=key, is_finished=False).delete()
