import os
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from gatesite import database
from gatesite.backups.saving import dated_path, save_backup


class Command(BaseCommand):
    help = "Write the whole database to one file, and print its path. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            help="A new file, or a folder for a dated file. By default, `backups` in the data folder.",
        )

    def handle(self, *args: Any, path: str | None, **options: Any) -> None:
        given = Path(path).expanduser() if path else None
        with database.maintenance():
            if database.is_new(connection):
                raise CommandError(
                    f"There is nothing to back up in {database.describe()}. "
                    "Give this command the same GATESITE_DATA_DIR and DATABASE_URL as `serve`."
                )
            if given is None or given.is_dir() or str(path).endswith(("/", os.sep)):
                given = dated_path("gatesite", given)
            elif given.exists():
                raise CommandError(f"{given} exists. Give a new name, or a folder.")
            self.stdout.write(str(save_backup(given)))
