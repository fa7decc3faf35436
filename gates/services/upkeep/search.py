"""Finding gates by a word, alike on every database."""

import unicodedata

from django.db.models import QuerySet

from gates.models import GateStructure


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def search_gates(gates: QuerySet[GateStructure], text: str) -> QuerySet[GateStructure]:
    """Keep the gates whose name or slug holds every word, whatever its case and accents."""
    # Compared here: SQLite knows only the cases of ASCII, and a server has hundreds of gates at most.
    words = _plain(text).split()
    named = ((pk, _plain(f"{name} {slug}")) for pk, name, slug in gates.values_list("pk", "name", "slug"))
    return gates.filter(pk__in=[pk for pk, name in named if all(word in name for word in words)])
