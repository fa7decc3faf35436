"""The refusals of the services. Each names the cause and the remedy."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gates.geometry import Finding


class Refusal(Exception):
    """Nothing was changed. `errors` maps fields to messages; `findings` come from the design check."""

    status = 400

    def __init__(
        self,
        message: str = "",
        *,
        errors: Mapping[str, str | Sequence[str]] | None = None,
        findings: Sequence["Finding"] = (),
    ) -> None:
        self.errors = {k: [v] if isinstance(v, str) else list(v) for k, v in (errors or {}).items()}
        self.findings = list(findings)
        reasons = [text for texts in self.errors.values() for text in texts]
        reasons += [finding.message for finding in findings if finding.severity == "error"]
        self.only_fields = bool(self.errors) and not message and not findings
        self.message = message or " ".join(dict.fromkeys(reasons))
        super().__init__(self.message)


class Invalid(Refusal):
    """The input is wrong."""


class Conflict(Refusal):
    """The input is fine, but the thing is in the wrong state or in use."""

    status = 409


class Busy(Conflict):
    """Too many requests are waiting for servers already. The same one may succeed in a moment."""


class Gone(Refusal):
    """What was asked for is no longer kept."""

    status = 410


class StaleRevision(Refusal):
    """Somebody else changed the thing since the caller read it."""

    status = 412


class TooLarge(Refusal):
    """The input is past a stated limit."""

    status = 413
