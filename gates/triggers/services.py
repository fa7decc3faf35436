"""Placing, changing and deleting triggers, and keeping the list of key items."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import orjson
from django.core.exceptions import ValidationError

from gates.errors import Invalid
from gates.inputs import read_point
from gates.models import Event, World
from gates.models.fields import name_key
from gates.services.events import emit, emit_all, news
from gates.services.records import save_record
from gates.services.values import Values, assign, check, optional, required
from gates.services.writes import SERVER, Actor, write
from gates.triggers.models import KeyItem, Trigger
from gates.triggers.options import KeyName
from gates.triggers.records import TYPES, Leading, Record, read_type

_AT_ONCE = 250


def _news_of(event_type: str, trigger: Trigger, actor: Actor) -> Event:
    about: dict[str, Any] = {"triggerId": trigger.pk, "type": trigger.type, "position": trigger.position}
    return news(event_type, world_id=trigger.world_id, by=actor.name, **about)


def _announce(event_type: str, trigger: Trigger, actor: Actor) -> None:
    emit_all([_news_of(event_type, trigger, actor)])


def _read_data(value: object) -> dict[str, Any]:
    try:
        data = orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        data = None
    if not isinstance(data, dict):
        raise ValidationError('Give an object with the fields of the type, such as {"spawnPointId": "hall"}.')
    return data


def _read_position(trigger: Trigger, values: Values) -> None:
    if "position" in values or trigger.pk is None:
        trigger.x, trigger.y, trigger.z = required(values, "position", read_point)


def _read_record(trigger: Trigger, values: Values) -> None:
    if "type" in values or trigger.pk is None:
        code = required(values, "type", read_type).code
        trigger.type, trigger.data = code, trigger.data if code == trigger.type else {}
    if trigger.type in TYPES:
        record = trigger.record.changed(optional(values, "data", _read_data) or {})
        trigger.data = record.to_json()
        trigger.name_key = name_key(record.arrival_name) if record.arrival_name else None


def _check_room(trigger: Trigger, *, moved: bool) -> None:
    world, others = trigger.world, trigger.world.triggers.exclude(pk=trigger.pk)
    if moved and not world.min_y <= trigger.y <= world.max_y:
        message = f"{world} reaches from y {world.min_y} to {world.max_y}. Choose a height between."
        raise Invalid(errors={"position": message})
    if other := others.filter(x=trigger.x, y=trigger.y, z=trigger.z).first():
        raise Invalid(
            errors={"position": f"A block holds one trigger, and this has one: {other}. Move either."}
        )
    if trigger.name_key and (other := others.filter(name_key=trigger.name_key).first()):
        message = f"The spawn point at {other.coordinates} has this name. Choose another name."
        raise Invalid(errors={"spawn_point_id": message})


@write
def save_trigger(trigger: Trigger, values: Values, *, actor: Actor) -> Trigger:
    """Create or change a trigger. What is not sent stays, also within `data`. A broken link is no error."""
    before = Trigger.objects.get(pk=trigger.pk) if trigger.pk else None
    if before:
        trigger.refresh_from_db()
    errors = assign(trigger, values, ["world"])
    for read in (_read_position, _read_record):
        try:
            read(trigger, values)
        except Invalid as refusal:
            errors |= refusal.errors
    check(trigger, errors, ["world"])
    _check_room(trigger, moved=before is None or before.place != trigger.place)
    if before and (before.place, before.type, before.data) == (trigger.place, trigger.type, trigger.data):
        return trigger
    trigger.save()

    # Only a newly named key joins the list: saving a door again must not bring a deleted one back.
    for key in keys_of(trigger.record).values():
        is_new = before is None or key not in keys_of(before.record).values()
        if is_new and not KeyItem.objects.filter(name_key=name_key(key)).exists():
            save_record(KeyItem(), {"name": key})
    if before and before.world_id != trigger.world_id:
        _announce("trigger.deleted", before, actor)  # A client that follows one world sees it leave.
    _announce("trigger.updated" if before else "trigger.created", trigger, actor)
    if before:
        if before.type != trigger.type:
            trigger.progress.all().delete()
        _follow_spawn_point(before, trigger, actor)
    return trigger


def _rewrite(changes: list[tuple[Trigger, dict[str, Any]]], actor: Actor) -> None:
    """Change some options of each trigger. Many lead to the same place, so equal ones share a query."""
    alike = defaultdict(list)
    for trigger, options in changes:
        alike[orjson.dumps(replace(trigger.record, **options).to_json())].append(trigger.pk)
    for data, ids in alike.items():
        Trigger.objects.filter(pk__in=ids).update(data=orjson.loads(data))
    emit_all([_news_of("trigger.updated", trigger, actor) for trigger, _ in changes])


def leading_to(spawn: Trigger) -> Iterator[Trigger]:
    """Yield the triggers, in every world, that name a spawn point."""
    codes = [code for code, kind in TYPES.items() if issubclass(kind, Leading)]
    for trigger in Trigger.objects.filter(type__in=codes) if spawn.name_key else ():
        if isinstance(record := trigger.record, Leading):
            named = record.target_world_id or trigger.world_id, name_key(record.spawn_point_id)
            if named == (spawn.world_id, spawn.name_key):
                yield trigger


def _follow_spawn_point(before: Trigger, after: Trigger, actor: Actor) -> None:
    changes: dict[str, Any] = {}
    if after.record.arrival_name != before.record.arrival_name:
        changes["spawn_point_id"] = after.record.arrival_name
    if after.world_id != before.world_id:
        changes["target_world_id"] = after.world_id
    if changes and after.name_key:
        _rewrite([(trigger, changes) for trigger in leading_to(before)], actor)


@write
def delete_trigger(trigger: Trigger, *, actor: Actor) -> None:
    trigger.refresh_from_db()
    _announce("trigger.deleted", trigger, actor)
    trigger.delete()


def announce_end_of_triggers(instance: World, **kwargs: Any) -> None:
    """Before a world is deleted: its triggers go with it, and clients must hear of that."""
    _announce_deletion(instance.triggers.all())


def _announce_deletion(triggers: Iterable[Trigger]) -> None:
    emit_all([_news_of("trigger.deleted", trigger, SERVER) for trigger in triggers])


def thin_out_triggers(world: World, **kwargs: Any) -> None:
    """Delete triggers of a world that is ending, until the rest fit into its own write."""
    while world.triggers.count() > _AT_ONCE:
        _delete_some(world)


@write
def _delete_some(world: World) -> None:
    triggers = list(world.triggers.all()[:_AT_ONCE])
    _announce_deletion(triggers)
    Trigger.objects.filter(pk__in=[trigger.pk for trigger in triggers]).delete()


@write
def forget_players(trigger: Trigger, *, player: str = "", actor: Actor) -> int:
    """Arm a one-shot and lock a door again, for one player or for all. Returns for how many."""
    rows = trigger.progress.filter(player=player.lower()) if player else trigger.progress.all()
    count = rows.delete()[0]
    if count:
        about: dict[str, Any] = {"triggerId": trigger.pk, "player": player or None}
        emit("trigger.reset", world_id=trigger.world_id, by=actor.name, **about)
    return count


def keys_of(record: Record) -> dict[str, str]:
    """Return the fields of a record that name a key item."""
    names = (name for name, kind in record.options().items() if isinstance(kind, KeyName))
    return {name: key for name in names if (key := getattr(record, name))}


@write
def save_key_item(item: KeyItem, values: Values, *, actor: Actor) -> KeyItem:
    """Create or change a key item. Doors follow a new name."""
    before = KeyItem.objects.get(pk=item.pk) if item.pk else None
    save_record(item, values)
    if before and before.name != item.name:
        changes = []
        for trigger in Trigger.objects.all():
            fields = [
                name for name, key in keys_of(trigger.record).items() if name_key(key) == before.name_key
            ]
            if fields:
                changes.append((trigger, dict.fromkeys(fields, item.name)))
        _rewrite(changes, actor)
    return item
