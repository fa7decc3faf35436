from collections.abc import Callable

from django.core.management import call_command
from django.db import connection

from gates.services.setup import is_behind
from gatesite.backups.saving import dated_path, save_backup
from gatesite.database import describe, is_new, refuse_if_ahead


def upgrade_database(say: Callable[[str], object]) -> None:
    """Migrate, after backing up whatever is about to change. The caller holds `maintenance()`."""
    refuse_if_ahead(connection, f"The database {describe()}")
    if is_new(connection):
        say("Setting up the database...")
    elif is_behind(connection):
        say(f"Upgrading the database. Its backup is {save_backup(dated_path('before-upgrade'))}")
    # Also with nothing to migrate: a release may bring new blocks for the catalogue.
    call_command("migrate", interactive=False, verbosity=0)
