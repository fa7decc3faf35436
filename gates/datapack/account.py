"""A linked gate puts back only the blocks that it has, so that mending it gives nobody free items.

A pack cannot tell a block that was destroyed from one that a piston has carried off. So the gate keeps an
account for each material, in items. A block that it finds missing is charged to it, and each drop that it
takes away (losses.py) pays one item back. While anything is owed, the gate leaves out a block in place of
setting it, whether it mends, moves or respawns.

Only an admin gives it new blocks: by a repair, by a new design, or by letting it replace what it has lost.
"""

from collections.abc import Iterator, Sequence
from zlib import crc32

from gates.datapack.commands import INNER, Function, PackGate, charged, put
from gates.datapack.drops import Drop
from gates.datapack.scores import NO_POSE, STANDING, TENDING
from gates.datapack.trust import BEFORE_LOAD, SEEN, blocks_by_step

# The objectives, each after `gatesite.`
OBJECTIVES = {
    "owed": "for each material, the items that the gate owes, or below 0 has in hand",
    "short": "1 if it may lack any of its blocks: it has left some out, or is about to be repaired",
    "seen": "whether its last look found a pose: LOST, SEEN, or BEFORE_LOAD if the pack has loaded since",
    "trusted": "1 if it has taken another step on trust since its last repair: see trust.py",
    "gift": "DUE or UNDER_WAY while a repair gives it new blocks",
    "replaces": "1 if the admin lets it replace all that it loses",
    "stocked": "the `animation` for which it has had its blocks",
}
DUE, UNDER_WAY = 1, 2
_SHARED = f"{INNER}:account"
LOAD = f"{_SHARED}/load"
FORGET_REPLACING = f"function {_SHARED}/forget"


def restock(gate_id: int) -> str:
    """Return the command after which a gate fills all its holes, as soon as it is loaded and at rest."""
    return f"function {INNER}:{gate_id:d}/account/restock"


def set_replacing(gate_id: int, *, replaces: bool) -> str:
    return f"function {INNER}:{gate_id:d}/account/replace {{replaces:{replaces:d}}}"


def shared_functions() -> Iterator[Function]:
    add = {name: f"scoreboard objectives add gatesite.{name} dummy" for name in OBJECTIVES}
    yield LOAD, list(add.values())
    yield f"{_SHARED}/forget", ["scoreboard objectives remove gatesite.replaces", add["replaces"]]


class Account:
    def __init__(self, gate: PackGate, drops: Sequence[Drop], steps: Sequence[Sequence[int]]) -> None:
        """`drops` is indexed like the animation's palette."""
        self.gate, self.drops = gate, sorted(set(drops))
        self._gained = blocks_by_step(gate.animation, drops, steps)
        self.on_trust = gate.call("account/trust")
        self.at_load = gate.call("account/load")
        self.while_near = f"{gate.when(gift=DUE)} run {gate.call('account/mend')}"
        self.on_respawn = put(gate.score("seen"), SEEN)
        self.on_arrival = gate.call("account/settle")
        is_done = gate.when(gift="1..", phase=STANDING, asked=0)
        self.after_work = f"{is_done} run {gate.call('account/worked')}"

    def owed(self, drop: Drop) -> str:
        """Return a material's score. It goes by the items, so that single and double slabs share one."""
        return f"#{self.gate.id}.{crc32(repr(drop.items).encode())} gatesite.owed"

    def owes(self, drop: Drop) -> str:
        return f"score {self.owed(drop)} matches 1.."

    def charge(self, drop: Drop, blocks: int = 1) -> str:
        """Return the command for blocks that are found missing."""
        return f"scoreboard players add {self.owed(drop)} {blocks * drop.most}"

    def shrinks_from(self, rest: int) -> bool:
        """Tell whether the other pose has fewer blocks of some material than the pose `rest`."""
        return any(gained[-1] > 0 if rest else gained[-1] < 0 for gained in self._gained.values())

    def leaves_out(self, drop: Drop) -> str:
        """Return the condition that a block must not be set. Asking it settles that block's debt."""
        return self.gate.call(f"account/leave_out/{self.drops.index(drop)}")

    def functions(self) -> Iterator[Function]:
        gate, call = self.gate, self.gate.call
        for number, drop in enumerate(self.drops):
            lines = [
                f"execute unless {self.owes(drop)} run return fail",
                f"scoreboard players remove {self.owed(drop)} {drop.most}",
                f"{gate.when(gift='1..', phase=TENDING)} run return fail",
                f"{gate.when(replaces=1)} run return fail",
                *gate.put(short=1),
                "return 1",
            ]
            yield gate.inner(f"account/leave_out/{number}"), charged(lines)
        functions = {
            # A design may have blocks that the world lacks, such as a bridge's chains.
            "load": [
                f"execute if score {gate.score('stocked')} = {gate.score('animation')} run return fail",
                gate.copy("stocked", "animation"),
                *gate.put(gift=DUE, holes=0),
            ],
            # A frame can set a block before it comes to that block's hole. Mending takes it off again.
            "settle": charged(
                [f"execute if {self.owes(drop)} run return run {call('mend')}" for drop in self.drops]
            ),
            "trust": [
                f"execute unless score {gate.score('seen')} matches {BEFORE_LOAD} run return fail",
                *(
                    f"{gate.when(trusted=1)} run {self.charge(drop, spread)}"
                    for drop, gained in self._gained.items()
                    if (spread := int(gained.max() - gained.min()))
                ),
                *gate.put(seen=SEEN, trusted=1),
            ],
            "replace": [
                f"$scoreboard players set {gate.score('replaces')} $(replaces)",
                f"{gate.when(replaces=1, short=1)} run {call('account/restock')}",
            ],
            "restock": [*gate.put(gift=DUE, short=1), call("account/mend")],
            "mend": [
                f"execute in {gate.dimension} unless {call('loaded')} run return fail",
                call("look"),
                # A new design alone does not build a gate that somebody has cleared away.
                f"{gate.when(ready=NO_POSE)} unless score {gate.score('short')} matches 1 run return fail",
                f"execute if {call('mend')} run {put(gate.score('gift'), UNDER_WAY)}",
            ],
            "worked": [
                f"{gate.when(gift=DUE)} run return run {call('account/mend')}",
                *gate.put(gift=0, short=0, trusted=0),
                *dict.fromkeys(put(self.owed(drop), 0) for drop in self.drops),
            ],
        }
        yield from ((gate.inner(f"account/{name}"), lines) for name, lines in functions.items())
