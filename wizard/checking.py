"""Asks the services what they make of a draft, and tells which control each complaint belongs to."""

from dataclasses import dataclass

from gates.errors import Invalid
from gates.geometry.design import MAX_DURATION_TICKS
from gates.services.design.gate_values import read_gate
from gates.services.values import Errors
from wizard import grants
from wizard.entries import Entries, anchor_entry, seconds_text
from wizard.forms import CONTROLS, STEPS
from wizard.models import Draft
from wizard.services import values_to_save


@dataclass(frozen=True)
class Problem:
    """An error, for a page that does not show its control."""

    label: str
    message: str
    step: int | None
    url: str


def by_entry(errors: Errors, entries: Entries) -> Errors:
    """Rename the services' fields to the controls that feed them."""
    renamed = {"anchor_point": anchor_entry(entries)}
    if "animation_duration_ticks" in errors and entries["duration_in_seconds"]:
        renamed["animation_duration_ticks"] = "duration_seconds"
        span = f"{seconds_text(1)} to {seconds_text(MAX_DURATION_TICKS)}"
        errors = errors | {"animation_duration_ticks": [f"Give a duration from {span} seconds."]}
    return {
        renamed.get(name, name if name in entries else name.removesuffix("_id")): texts
        for name, texts in errors.items()
    }


def all_errors(draft: Draft) -> Errors:
    errors = grants.row_errors(draft.entries, draft.original)
    try:
        read_gate(values_to_save(draft), draft.gate)
    except Invalid as refusal:
        errors |= by_entry(refusal.errors, draft.entries)
    return errors


def errors_in_step(errors: Errors, entries: Entries, step: int, *, also_missing: bool = True) -> Errors:
    """Return a step's errors. Nobody is scolded for an empty control before they try to go on."""
    names = STEPS[step].names(entries)
    return {name: errors[name] for name in names if name in errors and (also_missing or entries[name] != "")}


def problems_of(errors: Errors, draft: Draft, shown_step: int) -> list[Problem]:
    """Return the errors that the step on show has no control for, each with the way to it."""
    entries, problems = draft.entries, []
    for name, texts in errors.items():
        steps = [number for number, form in STEPS.items() if name in form.names(entries)]
        if not steps:
            problems.append(Problem("", " ".join(texts), None, ""))
        elif shown_step not in steps:
            label = str(CONTROLS[name].label) if name in CONTROLS else "Access list"
            problems.append(Problem(label, " ".join(texts), steps[0], f"{draft.url_of(steps[0])}?checked"))
    return sorted(problems, key=lambda problem: problem.step or 0)
