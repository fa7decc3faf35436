"""Puts the templates and the built bundle in the wheel, which then runs without Node.js."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        # Hatch loads this file by its path, so its neighbours cannot be imported.
        runpy.run_path(str(root / "scripts" / "workspace.py"))["build_bundle"]()
        if version == "editable":
            return
        served = [path for path in (root / "static").iterdir() if path.name != "src"]
        for path in (root / "templates", *served):
            build_data["force_include"][str(path)] = f"gatesite/{path.relative_to(root).as_posix()}"
