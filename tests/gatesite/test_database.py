import pytest
from django.core.management import CommandError
from django.db import DataError, connection, connections
from django.db.migrations.recorder import MigrationRecorder

from gates.models import World
from gatesite.database import require_utf8mb4
from gatesite.upgrade import upgrade_database


def test_the_database_of_a_newer_release_is_left_alone(db):
    MigrationRecorder(connection).record_applied("gates", "9999_later")

    with pytest.raises(CommandError, match=r"newer Gatesite.*gates\.9999_later"):
        upgrade_database(print)


@pytest.mark.server_db
def test_the_server_refuses_a_value_that_it_would_have_to_cut(db):
    with pytest.raises(DataError):
        World.objects.create(name="x" * 300)


@pytest.mark.server_db
def test_a_shared_database_in_another_character_set_is_refused_with_the_remedy(db, empty_database):
    shared = connections["shared"] = connection.copy("shared")
    shared.settings_dict["NAME"] = empty_database.rpartition("/")[2]
    try:
        with shared.cursor() as cursor:
            cursor.execute("CREATE TABLE homes (player TEXT)")
            with pytest.raises(CommandError, match="character set is latin1") as refusal:
                require_utf8mb4("shared")

            cursor.execute(str(refusal.value).rpartition(": ")[2])
            require_utf8mb4("shared")
    finally:
        shared.close()
        del connections["shared"]
