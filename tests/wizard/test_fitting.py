"""A new sliding gate is fitted to its doorway, and the admin has the last word."""

from contextlib import suppress
from unittest.mock import Mock

import pytest

from gates.blocks.volume import Box
from gates.errors import Busy
from gates.geometry.design import KINDS
from gates.models import GateStructure
from tests.gates.datapack.packs import states
from tests.gates.geometry.gatehouses import gatehouse
from tests.gates.geometry.test_doorways import EMPTY, ORNAMENT, SHUT
from wizard import services


@pytest.fixture
def select(tab, build):
    """Return a function that builds a pictured gatehouse, and types a grid from a height up to its arch."""

    def select(picture, bottom):
        build(states(gatehouse(picture)), Box((-4, 60, -6), (12, 80, 6)))
        points = {"anchor_point": "1 {} 0", "reference_point1": "5 {} 0", "reference_point2": "1 {} 1"}
        return tab.to_geometry().type(
            **{name: text.format(bottom) for name, text in points.items()},
            geometry_height=str(69 - bottom),
            scan_material_blacklist=["minecraft:stone"],
        )

    return select


def settings_of(tab):
    entries = tab.draft.entries
    return tuple(entries[name] for name in ("captured_open", "travel_blocks", "fill_doorway", "retracts"))


def test_an_ornament_becomes_a_gate_that_shuts_with_nothing_more_to_set(select):
    tab = select(ORNAMENT, 67)

    assert (tab.count(), tab.findings, tab.state["values"]["captured_open"]) == (23, [], "true")
    tab.press().press().press().press("finish")
    gate = GateStructure.objects.get()
    assert (gate.state, gate.fill_doorway, gate.block_count) == ("OPEN", True, 23)


def test_a_closed_portcullis_retracts_and_its_lintel_is_no_warning(select):
    tab = select(SHUT, 64)

    assert settings_of(tab) == ("false", "5", False, True)
    assert tab.findings == [] and "No problems found" in tab.text


def test_choosing_a_material_makes_a_gate_of_an_empty_gateway(select):
    tab = select(EMPTY, 64).press().type(leaf_material="minecraft:oak_fence")

    assert (tab.count(), tab.findings) == (23, [])


def test_what_the_admin_sets_outlasts_a_new_selection_and_its_finding_has_a_fix(select):
    tab = select(ORNAMENT, 67).type(captured_open="false").type(geometry_height="3")
    assert settings_of(tab) == ("false", "", False, False)

    tab.press_fix("It is open right now")

    assert (settings_of(tab), tab.findings) == (("true", "3", True, False), [])


def test_a_fit_is_taken_back_with_its_doorway_or_its_type(select):
    tab = select(ORNAMENT, 67).step(2).type(gate_type="DRAWBRIDGE")
    assert settings_of(tab) == ("false", "", False, False)


def test_an_edit_is_never_fitted(build, make_gate, tab):
    build(states(gatehouse(SHUT)), Box((-4, 60, -6), (12, 80, 6)))
    gate = make_gate(anchor_point=(1, 64, 0))

    tab.open(f"/wizard/edit/{gate.pk}/").step(3).type(geometry_width="5")

    assert settings_of(tab) == ("false", "", False, False)


DOORWAY_CONTROLS = {"doorway", "travel_blocks", "fill_doorway", "retracts", "leaf_material"}


@pytest.mark.parametrize(
    ("picture", "bottom", "gate_type", "shown"),
    [
        (ORNAMENT, 67, "SLIDING", {"doorway", "fill_doorway"}),
        (SHUT, 64, "SLIDING", {"doorway", "travel_blocks", "retracts"}),
        (EMPTY, 64, "SLIDING", {"doorway", "travel_blocks", "retracts", "leaf_material"}),
        (SHUT, 64, "DRAWBRIDGE", set()),
    ],
    ids=["ornament", "closed", "empty", "drawbridge"],
)
def test_step_4_shows_only_the_settings_that_would_change_something(
    select, picture, bottom, gate_type, shown
):
    tab = select(picture, bottom).step(2).type(gate_type=gate_type).step(4).type()
    assert DOORWAY_CONTROLS - set(tab.state["idle"]) == shown


def test_a_filled_gate_can_be_edited_into_a_type_that_cannot_fill(select):
    tab = select(ORNAMENT, 67).press().press().press().press("finish")

    tab.open(f"/wizard/edit/{GateStructure.objects.get().pk}/").step(2).type(gate_type="PARTING").step(4)

    assert tab.type().state["errors"] == {}


@pytest.mark.parametrize("gate_type", KINDS)
def test_a_single_block_is_a_gate_of_any_type_or_gets_a_message(select, gate_type):
    tab = (
        select(SHUT, 64).step(2).type(gate_type=gate_type).type(geometry_definition_mode="PLANE_GRID").press()
    )

    tab.type(geometry_width="1", geometry_height="1")

    assert tab.draft.entries["geometry_width"] == "1"
    assert ("has no two halves" in tab.text) == (gate_type == "PARTING")


def test_a_fit_that_found_the_server_busy_is_made_up_for(select, monkeypatch):
    tab = select(SHUT, 64).type(geometry_height="4")
    with monkeypatch.context() as busy, suppress(AssertionError):  # The tab expects every save to succeed.
        busy.setattr(services, "is_remote", lambda world: True)
        busy.setattr(services, "fitted_values", Mock(side_effect=Busy("Try again.")))
        tab.type(geometry_height="5")
    assert (tab.draft.entries["geometry_height"], tab.draft.has_unfinished_fit) == ("5", True)

    tab.press()

    assert settings_of(tab) == ("false", "5", False, True)
    assert not tab.draft.has_unfinished_fit
