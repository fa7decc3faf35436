"""A pytest plugin that sorts tests into the suites of scripts/check.py by the fixtures that they use."""

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "empty_database"}
_COMMITTING = {"transactional_db", "live_server", "empty_database"}
_PAGE_CLIENTS = {"client", "admin_client"}


def pytest_addoption(parser):
    parser.addoption(
        "--suite",
        choices=["all", "database", "mariadb", "mysql", "wheel"],
        default="all",
        help="all: everything but the wheel. database: what is worth repeating on another database. "
        "mariadb, mysql: that, less what the other of the two covers.",
    )


def _suites_of(test):
    fixtures, marks = set(test.fixturenames), {mark.name for mark in test.iter_markers()}
    if "wheel" in marks:
        return {"wheel"}
    if "once" in marks:
        return {"all"}
    uses_database = fixtures & DATABASE_FIXTURES or "django_db" in marks
    if "server_db" not in marks and not (uses_database and "browser" not in fixtures):
        return {"all"}
    if "one_server" in marks:
        return {"all", "database", "mariadb"}
    # On MariaDB, the sweeps of absurd input visit every page and form.
    commits = fixtures & _COMMITTING or any(
        m.kwargs.get("transaction") for m in test.iter_markers("django_db")
    )
    if fixtures & _PAGE_CLIENTS and not commits and "server_db" not in marks:
        return {"all", "database", "mysql"}
    return {"all", "database", "mariadb", "mysql"}


def pytest_collection_modifyitems(config, items):
    suite = config.getoption("suite")
    config.hook.pytest_deselected(items=[test for test in items if suite not in _suites_of(test)])
    items[:] = [test for test in items if suite in _suites_of(test)]
