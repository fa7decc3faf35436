"""What a page sends: the controls that were touched, and the buttons and blocks that were clicked."""

from dataclasses import dataclass
from typing import Any, Self

import orjson
from django import forms
from django.http import QueryDict

from gates.errors import Invalid
from gates.inputs import MAX_TEXT
from wizard.entries import Entries
from wizard.forms import CONTROLS, STEPS

MAX_ACTIONS = 50
UNREADABLE = "The wizard could not read that. Reload the page, and try again."


@dataclass(frozen=True)
class Submission:
    step: int
    data: QueryDict
    actions: list[dict[str, Any]]
    page: str
    turn: int

    @classmethod
    def read(cls, step: int, data: QueryDict) -> Self:
        try:
            actions = orjson.loads(data.get("actions") or "[]")
            turn = int(data.get("turn") or 0)
        except ValueError as error:
            raise Invalid(UNREADABLE) from error
        listed = isinstance(actions, list) and all(isinstance(action, dict) for action in actions)
        if not listed or len(actions) > MAX_ACTIONS or not 0 <= turn < 2**31:
            raise Invalid(UNREADABLE)
        return cls(step, data, actions, data.get("page", "")[:36], turn)

    @property
    def touched(self) -> set[str] | None:
        """The controls that this page has changed since its last answer; None if it does not say.

        The others may be out of date, and must not undo what was entered in a second tab.
        """
        return set(self.data["touched"].split()) if "touched" in self.data else None  # type: ignore[union-attr]

    def entered(self, entries: Entries) -> Entries:
        """Return what the admin has entered, to be put over the draft's entries."""
        form, touched = STEPS[self.step], self.touched
        entered: Entries = {}
        for name in form.names(entries):
            if touched is not None and name not in touched:
                continue
            if isinstance(entries[name], bool):
                entered[name] = name in self.data
            elif isinstance(entries[name], list):
                entered[name] = [text[:MAX_TEXT] for text in self.data.getlist(name) if text]
            elif name in self.data:
                entered[name] = self.data.get(name, "")[:MAX_TEXT].replace("\r\n", "\n")
        for name, value in entered.items():
            require_choice(name, value)
        shown = form.shown(entries)
        return {name: value for name, value in entered.items() if touched or value != shown[name]}

    def actions_after(self, turn: int) -> list[dict[str, Any]]:
        """Leave out the actions that are sent again because their answer was lost, if they did arrive.

        Each names the turn at which it was first sent; `turn` is the last that arrived from this page.
        """
        return [a for a in self.actions if not (isinstance(a.get("turn"), int) and a["turn"] <= turn)]


def require_choice(name: str, value: object) -> None:
    """Refuse a choice that no control offers. Unlike typed text, choices decide what the pages look like."""
    if isinstance(control := CONTROLS.get(name), forms.ChoiceField) and not control.valid_value(value):
        raise Invalid(UNREADABLE)
