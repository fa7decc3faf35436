"""What a plugin asks for: the sync of 200 gates, and the polls that find nothing new."""

from collections.abc import Iterator
from functools import partial

import orjson

from benchmarks.measuring import Figure, at_most, in_turns, medians, milliseconds, times_faster
from benchmarks.stage import GATES, Installation, Stage

ROUNDS = 3
ENCODINGS = {"identity": "", "gzip": " with gzip"}
MOMENTS = {", first call after a restart": 3, "": 10, ", first call after an edit": 3}


def time_nested_serializer() -> None:
    """Print the milliseconds that the usual DRF code takes for the gates and their snapshot rows."""
    from rest_framework import renderers, serializers

    from gates.models import GateBlockSnapshot, GateStructure

    class Row(serializers.ModelSerializer[GateBlockSnapshot]):
        class Meta:
            model = GateBlockSnapshot
            fields = "__all__"

    class Gate(serializers.ModelSerializer[GateStructure]):
        snapshots = Row(many=True)

        class Meta:
            model = GateStructure
            fields = "__all__"

    gates = GateStructure.objects.prefetch_related("snapshots")
    print(milliseconds(lambda: renderers.JSONRenderer().render(Gate(gates, many=True).data)))


def _syncs(kingdom: Installation, encoding: str) -> list[float]:
    """Return the time of a sync at each of MOMENTS."""
    kingdom.restart()
    client = kingdom.connect()
    call = partial(client.get, "/api/sync", {"Accept-Encoding": encoding})
    first, (usual,) = milliseconds(call), in_turns(5, call)
    # An edit that gives a drawbridge an animation which it never had.
    ticks = orjson.loads(client.get("/api/gates/2"))["animationDurationTicks"]
    client.send("PUT", "/api/gates/2", {"animationDurationTicks": ticks + 1})
    return [first, usual, milliseconds(call)]


def sync(stage: Stage) -> Iterator[Figure]:
    kingdom, rounds = stage.kingdom, []
    gates = orjson.loads(kingdom.connect().get("/api/sync"))["gates"]
    assert sum(bool(gate["animation"]["frames"]) for gate in gates) == GATES
    for _ in range(ROUNDS):
        times = [time for encoding in ENCODINGS for time in _syncs(kingdom, encoding)]
        rounds.append([float(kingdom.run(time_nested_serializer)), *times])
    nested, *ours = medians(rounds)
    for words in ENCODINGS.values():
        for moment, factor in MOMENTS.items():
            work = f"`/api/sync`{words}{moment}, against a nested serializer"
            yield Figure(work, ours.pop(0), nested, times_faster(factor))


def polls(stage: Stage) -> Iterator[Figure]:
    client = stage.kingdom.connect()
    cursor = orjson.loads(client.get("/api/sync?animations=false"))["cursor"]
    client.get("/api/sync")
    health, unchanged, empty = in_turns(
        300,
        partial(client.get, "/api/health"),
        partial(client.get, "/api/sync", {"If-None-Match": client.response.headers["ETag"]}, 304),
        partial(client.get, f"/api/events?after={cursor}"),
    )
    yield Figure("Unchanged sync (304), against `/api/health`", unchanged, health, at_most(3))
    yield Figure("Empty event poll, against `/api/health`", empty, health, at_most(3))
