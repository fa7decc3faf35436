"""Finding out how far a gate has come whose motion was cut by a load.

A crash can leave the scores of one moment with the chunks of another. So before such a gate writes again, it
compares a sample of its cells with the step that its scores name, and if they differ, with every other step.
"""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from gates.datapack.commands import OUT_OF_BUDGET, SHARED, Function, put, spend, within
from gates.datapack.runs import COMPARE, SEARCH
from gates.datapack.scores import NO_POSE, READY, UNSEEN
from gates.datapack.steps import Steps
from gates.datapack.telling import NEWS_REACH

SAMPLE = 8  # Cells from each of three: the step behind, the step ahead, and the gate's other blocks.
# What a wrong cell adds to the misfit. Two mined blocks pass, or one of a player's. A shifted column fails.
MISSING, STRAY, MOST_MISFIT = 2, 3, 4
_CELL_COST = 14
_REACH = 4  # In steps.
_POOL = 256  # The rows among which the other blocks are sought.
_SAMPLES = f"storage {SHARED}/sample"
_MISFIT = "#misfit gatesite.work"
_CLOCK = "#clock gatesite.work"


def gate_functions(steps: Steps) -> Iterator[Function]:
    gate, call = steps.gate, steps.gate.call
    for pos, (has, lacks) in enumerate(_samples(steps)):
        lists = (
            ",".join(
                '{{x:{},y:{},z:{},b:"{}"}}'.format(*steps.cells[row], steps.palette.own[block])
                for row, block in sample.items()
            )
            for sample in (has, lacks)
        )
        clock = int(gate.animation.ticks[steps.steps[pos - 1][0]]) if pos else 0
        yield (
            gate.inner(f"sample/{pos}"),
            ["data merge {} {{has:[{}],lacks:[{}]}}".format(_SAMPLES, *lists), put(_CLOCK, clock)],
        )
    yield from steps.dispatch("sample", "part", range(len(steps.steps) + 1))

    theirs = f"score #{gate.id}.$(x).$(y).$(z) gatesite.placed = {gate.score('era')}"
    # A gate that has left out blocks may lack any of them.
    account = steps.runs.account
    excused = {"has": f"unless score {gate.score('short')} matches 1 "} if account else {}
    on_trust = [account.on_trust] if account else []
    read = {
        name: f"execute if data {_SAMPLES} {name}[0] run {call(f'resume/{name}')} with {_SAMPLES} {name}[0]"
        for name in ("has", "lacks")
    }
    functions = {
        f"resume/{name}": [
            spend(_CELL_COST),
            f"$execute {wrong} block $(x) $(y) $(z) $(b) unless {theirs} "
            f"{excused.get(name, '')}run scoreboard players add {_MISFIT} {weight}",
            f"data remove {_SAMPLES} {name}[0]",
            read[name],
        ]
        for name, wrong, weight in (("has", "unless", MISSING), ("lacks", "if", STRAY))
    }
    keep_misfit = f"scoreboard players operation {gate.score('misfit')} = {_MISFIT}"
    functions |= {
        "measure": [spend(40), put(_MISFIT, 0), call("sample"), *read.values()],
        # It succeeds once the gate may go on.
        "resume": [f"{gate.when(task=COMPARE)} run {call('compare')}", f"return run {call('try_steps')}"],
        "compare": [gate.copy("part", "pos"), call("measure"), keep_misfit, *gate.put(task=SEARCH, part=0)],
        "try_steps": [
            f"{gate.when(misfit=0)} run return run {call('tried_steps')}",
            f"{gate.when(part=f'{len(steps.steps) + 1}..')} run return run {call('tried_steps')}",
            OUT_OF_BUDGET,
            call("measure"),
            f"execute if score {_MISFIT} < {gate.score('misfit')} run {call('fits_better')}",
            f"scoreboard players add {gate.score('part')} 1",
            f"return run {call('try_steps')}",
        ],
        "fits_better": [
            *on_trust,
            keep_misfit,
            gate.copy("pos", "part"),
            f"scoreboard players operation {gate.score('clock')} = {_CLOCK}",
        ],
        "tried_steps": [
            *gate.put(task=0, part=0),
            f"{gate.when(misfit=f'..{MOST_MISFIT}')} run return 1",
            *on_trust,
            call("adopt"),
            *gate.put(stands=UNSEEN),
            f"{gate.when(ready=READY)} run {gate.put(ready=NO_POSE)[0]}",
            put(f"@a[{within(gate.animation.bounds, NEWS_REACH)}] gatesite.told", gate.id),
            call("tell_unready"),
            "return fail",
        ],
    }
    yield from ((gate.inner(name), lines) for name, lines in functions.items())


def _samples(steps: Steps) -> Iterator[tuple[dict[int, int], dict[int, int]]]:
    """Yield for each `pos` the blocks that some rows have there, and the blocks that others lack."""
    animation, footprint = steps.gate.animation, steps.footprint
    family, random = steps.palette.families(), np.random.RandomState(0)
    closer, opener = animation.changes[:, 3], animation.changes[:, 4]
    visible = family[closer] != family[opener]

    def some_of(changes: NDArray[np.intp]) -> list[int]:
        if len(changes) > SAMPLE:
            changes = np.r_[changes[[0, -1]], random.choice(changes[1:-1], SAMPLE - 2, replace=False)]
        return list(changes.tolist())

    spans = [slice(step[0], step[-1] + 1) for step in steps.steps]
    chosen = [some_of(span.start + np.flatnonzero(visible[span])) for span in spans]
    # A step that only turns blocks cannot be seen, so those that can speak for it.
    seen = [changes for changes in chosen if changes]
    passed = 0
    pose, pool = footprint.closed.copy(), random.permutation(len(footprint.closed))[:_POOL]
    for pos in range(len(spans) + 1):
        has = {int(row): int(pose[row]) for row in pool[pose[pool] != footprint.scenery[pool]][:SAMPLE]}
        lacks = {}
        # A little of the further steps too, since a swinging leaf can return to cells that it has left.
        nearby = [changes[:2] for changes in seen[max(passed - _REACH, 0) : passed + _REACH]]
        for change in chain(*seen[max(passed - 1, 0) : passed + 1], *nearby):
            row = int(footprint.rows[change])
            if pose[row] != footprint.scenery[row]:
                has[row] = int(pose[row])
            else:
                is_like_closer = family[closer[change]] == family[pose[row]]
                lacks[row] = int((opener if is_like_closer else closer)[change])
        yield has, lacks
        if pos < len(spans):
            pose[footprint.rows[spans[pos]]] = opener[spans[pos]]
            passed += bool(chosen[pos])
