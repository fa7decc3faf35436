"""Write the block catalogue from nucleation's block data.

nucleation has wheels for Python 3.12 and newer, and Gatesite does not otherwise need it:

    uv run --no-project --python 3.13 --with nucleation==0.12.0 scripts/export_catalogue.py
"""

import importlib
import json
import sys
from pathlib import Path

CATALOGUE_FILE = Path(__file__).resolve().parent.parent / "gates" / "blocks" / "data" / "blocks.json"
KEPT = ("properties", "default_state", "has_block_entity", "color", "full_cube", "transparent", "kind")


def main() -> None:
    try:
        blocks = importlib.import_module("nucleation").Blocks
    except ImportError:
        sys.exit(f"nucleation is not installed.\n\n{__doc__}")
    entries = {block_id: json.loads(blocks.get_json(block_id)) for block_id in json.loads(blocks.ids_json())}
    catalogue = {block_id: {key: entries[block_id][key] for key in KEPT} for block_id in sorted(entries)}
    CATALOGUE_FILE.write_text(json.dumps(catalogue, separators=(",", ":")), encoding="utf-8")
    print(f"Wrote {len(catalogue):,} blocks to {CATALOGUE_FILE}.")


if __name__ == "__main__":
    main()
