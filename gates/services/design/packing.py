"""The stored form of what the engine captured."""

from functools import partial
from typing import Any

import orjson

from gates.geometry import Capture
from gates.models.capture import pack
from gates.services.design.animations import encode
from gates.services.preparing import prepared


def packed(capture: Capture) -> dict[str, Any]:
    """Return the fields of a `GateCapture` that follow from a capture with an animation."""
    return prepared((packed, capture), partial(_fields, capture))


def _fields(capture: Capture) -> dict[str, Any]:
    animation = capture.animation
    assert animation is not None and capture.snapshot is not None and capture.scenery is not None
    animation_id, body = encode(animation)
    blocks = {"snapshot": capture.snapshot.to_arrays(), "scenery": capture.scenery.to_arrays()}
    return {
        "animation_id": animation_id,
        "duration_ticks": animation.duration_ticks,
        "block_count": capture.block_count,
        "materials": [[key, count] for key, count in capture.materials],
        "findings": [finding.to_json() for finding in capture.findings],
        "anchor": list(animation.anchor),
        "animation_blob": pack(body),
        "blocks_blob": pack(orjson.dumps(blocks, option=orjson.OPT_SERIALIZE_NUMPY)),
        **{f"min_{axis}": low for axis, low in zip("xyz", animation.bounds.min, strict=True)},
        **{f"max_{axis}": high for axis, high in zip("xyz", animation.bounds.max, strict=True)},
    }
