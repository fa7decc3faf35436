"""A file's gates are stored one by one, and still appear all at once or never."""

import json
from contextvars import Context

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from gates.errors import Conflict, Invalid
from gates.models import District, Domain, Event, GateStructure, MinecraftBlockRef, Staging, World
from gates.models.access import DomainOwner
from gates.models.sources import WorldImport
from gates.names import camel
from gates.services import clock
from gates.services.upkeep import staging, transfer
from gates.services.upkeep.transfer import import_gates
from gates.triggers.models import Trigger
from tests.builds import PLANKS, PORTCULLIS, fill

MOD = "somemod:steel"


def entry(name, x, **changes):
    points = {"anchorPoint": [x, 64, 0], "referencePoint1": [x + 2, 64, 0], "referencePoint2": [x, 64, 1]}
    blocks = [[*cell, 0] for cell in fill((x, 64, 0), (x + 2, 67, 0), MOD)]
    own = {"name": name, "world": {"name": "world"}, "domain": "Kingdom", "district": "Castle"}
    own |= {"snapshot": {"palette": [MOD], "blocks": blocks}, "grants": [{"player": "Alex"}]}
    return {camel(key): value for key, value in PORTCULLIS.items()} | points | own | changes


def file_of(*entries):
    return json.dumps({"format": "gatesite-gates", "version": 1, "gates": entries}).encode()


ELSEWHERE = {"world": {"name": "new"}, "street": "High street"}
TWO = file_of(entry("First", 0), entry("Second", 10, **ELSEWHERE))


def all_rows():
    tables = set(apps.get_app_config("gates").get_models()) - {MinecraftBlockRef}
    return {table.__name__: table._base_manager.count() for table in tables}


@pytest.fixture
def before_publishing(monkeypatch):
    def before_publishing(action):
        def publish(*arguments, **options):
            monkeypatch.setattr(transfer, "publish", staging.publish)
            Context().run(action)
            return staging.publish(*arguments, **options)

        monkeypatch.setattr(transfer, "publish", publish)

    return before_publishing


def test_nobody_sees_a_gate_until_all_are_there(api, admin_client, district, actor, before_publishing):
    def look():
        ids = GateStructure.with_staged.values_list("pk", flat=True)
        assert [api.get(f"/api/gates/{pk}").status_code for pk in ids] == [404, 404]
        assert api.post(f"/api/gates/{ids[0]}/open").status_code == 404
        assert api.get("/api/sync").json()["gates"] == api.get("/api/GateStructures").json() == []
        assert not Event.objects.exists() and not GateStructure.history.exists()
        assert [world.gate_count for world in admin_client.get("/worlds/").context["worlds"]] == [0, 0]
        for model in ("gatestructure", "gateblocksnapshot", "gatecapture", "accessgrant"):
            assert admin_client.get(f"/admin/gates/{model}/").context["cl"].result_count == 0

    before_publishing(look)
    gates = import_gates(TWO, actor=actor).gates

    assert [gate["name"] for gate in api.get("/api/sync").json()["gates"]] == ["First", "Second"]
    assert [(event.type, event.gate_id, event.data["animationId"]) for event in Event.objects.all()] == [
        ("gate.created", gate.pk, gate.animation_id) for gate in gates
    ]
    told = "id", "capture_id", "history_type", "history_change_reason", "history_actor", "history_door"
    assert sorted(GateStructure.history.values_list(*told)) == [
        (gate.pk, gate.capture_id, "+", "Imported", "builder", "pages") for gate in gates
    ]
    assert not Staging.objects.exists()


def test_a_hidden_gate_keeps_its_name_its_slug_and_its_place(
    api, make_gate, district, actor, before_publishing
):
    far = {"anchor_point": (900, 64, 0), "reference_point1": (902, 64, 0), "reference_point2": (900, 64, 1)}
    other = Domain.objects.create(name="Other", world=district.domain.world)

    def intrude():
        with pytest.raises(Invalid, match="being imported"):
            make_gate(name="first", **far)
        assert api.put(f"/api/districts/{district.pk}", {"domainId": other.pk}).status_code == 400
        assert make_gate(name="First!", **far).slug == "first-2"

    before_publishing(intrude)

    assert [gate.slug for gate in import_gates(TWO, actor=actor).gates] == ["first", "second"]


def test_a_gate_that_is_made_meanwhile_goes_first(make_gate, build, actor, before_publishing):
    build(fill((0, 64, 0), (2, 67, 0), MOD))
    before_publishing(lambda: make_gate(name="Rival"))

    with pytest.raises(Invalid, match=r"Gate 1 .*Rival"):
        import_gates(TWO, actor=actor)

    assert GateStructure.with_staged.get().name == "Rival"


def test_a_neighbour_that_is_made_meanwhile_holds_nothing_of_a_hidden_gate(
    make_gate, build, actor, before_publishing
):
    build(fill((0, 60, 0), (2, 63, 0), PLANKS))
    below = {"anchor_point": (0, 60, 0), "reference_point1": (2, 60, 0), "reference_point2": (0, 60, 1)}
    before_publishing(lambda: make_gate(name="Below", **below))

    import_gates(TWO, actor=actor)

    assert [gate.name for gate in GateStructure.objects.all()] == ["Below", "First", "Second"]
    assert len(GateStructure.objects.get(name="Below").capture.animation.blocks(60)) == 12


def test_too_long_a_list_of_materials_is_refused_before_any_is_added(
    district, actor, django_assert_max_num_queries
):
    file = file_of(entry("Picky", 0, scanMaterialBlacklist=[f"mod:block{n}" for n in range(2001)]))

    with django_assert_max_num_queries(40), pytest.raises(Invalid, match="at most 2,000"):
        import_gates(file, actor=actor)


def test_publishing_looks_up_no_material_again(district, actor, before_publishing):
    queries = CaptureQueriesContext(connection)
    before_publishing(queries.__enter__)
    import_gates(file_of(entry("Picky", 0, scanMaterialBlacklist=["stone", "dirt"])), actor=actor)
    queries.__exit__(None, None, None)

    assert not any("gates_minecraftmaterialref" in query["sql"] for query in queries)
    assert GateStructure.history.get().scan_material_blacklist == '["minecraft:stone","minecraft:dirt"]'


def test_a_refusal_takes_back_every_row(district, actor):
    before = all_rows()

    with pytest.raises(Invalid, match=r"Gate 3 .*First"):
        import_gates(
            file_of(entry("First", 0), entry("Second", 10, **ELSEWHERE), entry("Same", 0)), actor=actor
        )

    assert all_rows() == before


@pytest.mark.parametrize(
    ("use", "kept"),
    [
        (lambda world: Trigger.objects.create(world=world, x=0, y=0, z=0, type="WARP"), [1, 0, 0]),
        (lambda world: WorldImport.objects.create(world=world), [1, 0, 0]),
        (lambda world: DomainOwner.objects.create(domain=world.domains.get(), player="Alex"), [1, 1, 0]),
    ],
    ids=["trigger", "blocks", "owner"],
)
def test_a_place_that_somebody_has_begun_to_use_stays(db, actor, before_publishing, use, kept):
    def use_and_fail():
        use(World.objects.get())
        raise OSError

    before_publishing(use_and_fail)
    with pytest.raises(OSError):
        import_gates(file_of(entry("First", 0)), actor=actor)

    assert [model.objects.count() for model in (World, Domain, District)] == kept
    assert not GateStructure.with_staged.exists()


def test_the_clock_takes_back_a_silent_import_alone(district, actor, before_publishing):
    before = all_rows()

    def fall_silent():
        clock.tick()
        assert GateStructure.with_staged.count() == 2
        Staging.objects.update(alive_at=timezone.now() - staging.SILENCE)
        clock.tick()
        assert all_rows() == before

    before_publishing(fall_silent)
    with pytest.raises(Conflict, match="none of it was added"):
        import_gates(TWO, actor=actor)

    assert all_rows() == before


def test_blocks_that_arrive_during_the_import_leave_no_gate_waiting(
    district, build, actor, before_publishing
):
    before_publishing(lambda: build(fill((0, 64, 0), (2, 67, 0), PLANKS)))

    import_gates(file_of(entry("Bare", 0, snapshot=None)), actor=actor)

    assert GateStructure.objects.get().block_count == 12


def test_an_imported_gate_that_stands_open_closes_by_itself(district, actor):
    (gate,) = import_gates(
        file_of(entry("Raised", 0, capturedOpen=True, autoCloseSeconds=5)), actor=actor
    ).gates

    assert (gate.state, (gate.due_at - gate.state_since).total_seconds()) == ("OPEN", 5)
