from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from gatesite import database
from gatesite.backups.restoring import holds_data, open_backup, restore
from gatesite.backups.saving import dated_path, save_backup
from gatesite.upgrade import upgrade_database


class Command(BaseCommand):
    help = "Load a backup into the database, all of it or nothing. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="A file that `backup` wrote, from any kind of database.")
        parser.add_argument(
            "--replace", action="store_true", help="Replace what the database holds, after backing it up."
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        with open_backup(file.expanduser()) as backup, database.maintenance():
            upgrade_database(self.stdout.write)
            if holds_data():
                if not replace:
                    raise CommandError(
                        f"The database {database.describe()} holds data, so nothing was restored. "
                        "Add --replace to back that data up and replace it."
                    )
                self.stdout.write(f"What the database held is in {save_backup(dated_path('before-restore'))}")
            restore(backup)
        self.stdout.write(f"Restored {file}. Everyone must sign in again, and plugins will sync again.")
