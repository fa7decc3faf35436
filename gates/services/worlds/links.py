"""Linking a world to a server's folder. The pages and the admin offer this to superusers only."""

from django.conf import settings
from django.core.exceptions import ValidationError

from gates.errors import Invalid
from gates.models import World
from gates.models.sources import WorldLink
from gates.services.values import read_value
from gates.services.worlds.imports import blocks_changed
from gates.services.writes import Actor, write
from gates.worldfiles.errors import WorldFileError
from gates.worldfiles.folder import RegionFolder

LINKING_IS_OFF = (
    "Linking is off. Set GATESITE_WORLDS_ROOT to the folder of your server, and restart Gatesite."
)


def region_folder(world: World, folder: str) -> RegionFolder:
    """Find the regions. Every read does so anew, since the root, a symlink or the layout may have changed."""
    if settings.WORLDS_ROOT is None:
        raise Invalid(errors={"folder": LINKING_IS_OFF})
    try:
        return RegionFolder.find(settings.WORLDS_ROOT, folder, world.dimension, world.name)
    except WorldFileError as error:
        raise Invalid(errors={"folder": str(error)}) from error


def link_folder(world: World, folder: str, *, actor: Actor) -> WorldLink:
    """Link a world to a folder below the root, in place of any earlier one."""
    try:
        folder = read_value(WorldLink._meta.get_field("folder"), folder)
    except ValidationError as error:
        raise Invalid(errors={"folder": error.messages}) from error
    region_folder(world, folder)
    link, _created = write(WorldLink.objects.update_or_create)(world=world, defaults={"folder": folder})
    blocks_changed(world, actor)
    return link


@write
def unlink_folder(world: World) -> None:
    WorldLink.objects.filter(world=world).delete()
