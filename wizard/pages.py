"""What the templates need to draw a step, and to bring one up to date while the admin types."""

from typing import Any

from gates.blocks.catalogue import color_of, label_of
from gates.geometry.design import KINDS, MAX_DURATION_TICKS, MAX_SIDE, MODES, kind_named
from gates.models import World
from gates.services.design.gate_values import DESIGN_FIELDS
from gates.services.values import Errors
from wizard import switches
from wizard.checking import all_errors, errors_in_step, problems_of
from wizard.entries import PLACES, Entries, idle_entries, number_in, seconds_text
from wizard.forms import (
    ANIMATION,
    BASICS,
    GEOMETRY,
    OPTIONS,
    REVIEW,
    STEPS,
    TYPE,
    BasicsForm,
    OptionsForm,
)
from wizard.look import Look
from wizard.models import Draft
from wizard.pointing import prompt_for
from wizard.preview import Preview, preview_of
from wizard.submission import Submission
from wizard.summary import summary_of


def _shared(
    draft: Draft, step: int, errors: Errors, *, checked: bool, previewed: bool, look: Look | None = None
) -> dict[str, Any]:
    entries = draft.entries
    preview = preview_of(draft, selecting=step == GEOMETRY, look=look) if previewed else None
    # All that the geometry and the animation ask for is design, which the preview has just had judged.
    if step not in (GEOMETRY, ANIMATION):
        errors = all_errors(draft) | errors
    if preview:
        errors = preview.errors | errors
    shown = errors_in_step(errors, entries, step, also_missing=checked)
    shown |= {name: texts for name, texts in errors.items() if name.startswith("new_")}
    elsewhere = errors if step == REVIEW else preview.errors if preview else {}
    return {
        "draft": draft,
        "entries": entries,
        "step": step,
        "errors": shown,
        "idle": _hidden(entries, preview) - errors.keys(),
        "preview": preview,
        "problems": problems_of(elsewhere, draft, step),
        "prompt": prompt_for(entries) if step == GEOMETRY else "",
        "notes": preview.blocks_at_points() if preview and step == GEOMETRY else _notes(draft, step),
        "switches": switches.list_of(draft, preview.gate_cells, step) if preview and step >= OPTIONS else {},
    }


def _hidden(entries: Entries, preview: Preview | None) -> set[str]:
    """Return the idle controls, and the doorway's settings that would change nothing for this selection."""
    hidden, capture = idle_entries(entries), preview.capture if preview else None
    is_open = entries["captured_open"] == "true"
    has_leaf = capture is not None and 2 * capture.block_count > capture.cell_count
    if not (entries["leaf_material"] or entries["added_blocks"]) and (has_leaf or "retracts" in hidden):
        hidden.add("leaf_material")
    hidden.add("retracts" if is_open else "fill_doorway")
    if entries["fill_doorway"] and "fill_doorway" not in hidden:
        hidden.add("travel_blocks")
    return hidden | {"doorway"} if {"fill_doorway", "retracts", "leaf_material"} <= hidden else hidden


def _notes(draft: Draft, step: int) -> dict[str, str]:
    """Return the remarks beside controls that depend on the entries, by their `data-note`."""
    entries = draft.entries
    kind = kind_named(entries["gate_type"])
    if step == TYPE:
        retyped = draft.is_edit and kind.code != draft.original["gate_type"]
        return {
            **{f"recommended_{other}": "Recommended" if other == kind.mode else "" for other in MODES},
            "facing": f"Faces {entries['face_direction']}" if entries["facing_chosen"] else "",
            "retyped": (
                f"Changing the type to {kind.label.lower()} captures the blocks again and "
                "replaces the animation. Check the geometry and the motion before you save."
                if retyped
                else ""
            ),
        }
    rate = number_in(entries, "animation_tick_rate")
    if step == ANIMATION:
        return {"frame_time": f"A frame every {seconds_text(rate)} s." if rate and rate > 0 else ""}
    return {}


def _materials(entries: Entries) -> list[str]:
    single = (entries["icon_material_ref"], entries["fallback_material_ref"], entries["leaf_material"])
    return [*filter(None, single), *entries["scan_material_whitelist"], *entries["scan_material_blacklist"]]


def world_shown(draft: Draft, step: int) -> World | None:
    """Return the world whose blocks a step shows."""
    if step < GEOMETRY:
        return None
    return World.objects.filter(pk=number_in(draft.entries, "world") or 0).first()


def page_context(draft: Draft, step: int, *, checked: bool, errors: Errors | None = None) -> dict[str, Any]:
    context = _shared(draft, step, errors or {}, checked=checked, previewed=step >= GEOMETRY)
    context |= {
        "form": STEPS[step](draft.entries, context["errors"]),
        "checked": checked,
        "longest_side": MAX_SIDE,
        "longest_seconds": seconds_text(MAX_DURATION_TICKS),
        "unsaved": draft.pk is None,
        "title": STEPS[step].title,
        "steps": [(number, form.title, draft.url_of(number)) for number, form in STEPS.items()],
    }
    if step == TYPE:
        context["types"] = [
            (kind, MODES[kind.mode], seconds_text(kind.duration_ticks)) for kind in KINDS.values()
        ]
        context["modes"] = [
            (radio, mode, context["notes"][f"recommended_{mode.code}"])
            for radio, mode in zip(context["form"]["geometry_definition_mode"], MODES.values(), strict=True)
        ]
    if step == REVIEW:
        context["summary"] = summary_of(draft)
    return context


def live_context(draft: Draft, submission: Submission, errors: Errors, look: Look) -> dict[str, Any]:
    """Return what changes on a page. Its controls are never replaced, so that typing keeps its focus."""
    step, entries, touched = submission.step, draft.entries, submission.touched or set()
    # A page that sends nothing has come back into view, and anything may have changed meanwhile.
    refreshing = not touched and not submission.actions
    redesigned = (
        refreshing or touched & set(DESIGN_FIELDS) or any(a["do"] == "fix" for a in submission.actions)
    )
    previewed = step in (GEOMETRY, ANIMATION) or (step > ANIMATION and bool(redesigned))
    previewed = previewed or switches.are_changed_by(submission)
    context = _shared(
        draft, step, errors, checked="checked" in submission.data, previewed=previewed, look=look
    )
    context["mended"] = step == REVIEW and any(action["do"] == "fix" for action in submission.actions)
    shown = STEPS[step].shown(entries)
    context["state"] = {
        "values": {name: shown[name] for name in STEPS[step].names(entries)},
        "errors": context["errors"],
        "idle": sorted(context["idle"]),
        "notes": context["notes"],
        "looks": {key: {"text": label_of(key), "color": color_of(key)} for key in _materials(entries)},
    }
    if step == BASICS:
        # Only the selects below a changed one: replacing the options of the one in use would close it.
        first = (
            0
            if refreshing or submission.actions
            else next((n for n, p in enumerate(PLACES, 1) if p in touched), None)
        )
        if first is not None:
            form = BasicsForm(entries)
            context["selects"] = [form[place] for place in PLACES[first:]]
            for select in context["selects"]:
                select.field.widget.attrs["hx-swap-oob"] = "innerHTML"
    if step == OPTIONS:
        on_page = set(submission.data.getlist("grant_rows"))
        context["removed_rows"] = [row for row in on_page - set(entries["grants"]) if row.isalnum()]
        if set(entries["grants"]) - on_page:
            context["added_rows"] = [
                row for row in OptionsForm(entries).grant_rows() if row["key"] not in on_page
            ]
    if step == REVIEW and previewed:
        context["summary"] = summary_of(draft)
    return context
