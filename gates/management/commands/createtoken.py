from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from gates.errors import Refusal
from gates.models import Scope
from gates.services.accounts.keys import create_key


class Command(BaseCommand):
    help = "Create an API key, and print it and nothing else."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="What the key is for, such as the name of a server.")
        parser.add_argument("--scope", choices=[scope.value for scope in Scope], default="read")

    def handle(self, *args: Any, name: str, scope: str, **options: Any) -> None:
        try:
            self.stdout.write(create_key(name, scope)[1])
        except Refusal as refusal:
            raise CommandError(f"name: {refusal.message}") from refusal
