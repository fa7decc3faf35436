import pytest

from tests.reliability.load import Load, assert_whole
from tests.reliability.sites import PLAIN_BLOCKS, plain_file, until


@pytest.fixture(scope="module")
def apis(sqlite_site):
    return sqlite_site.start(2)


@pytest.mark.parametrize("servers", [1, 2])
def test_eight_writers_and_an_import_take_turns(sqlite_site, apis, servers):
    api = apis[0]
    load = Load(api, f"{servers} servers")
    with load.running(apis[:servers] * (8 // servers)):
        until(lambda: load.created or load.failures)
        path = (
            f"worlds/{load.realm.world}/imports/{load.realm.upload(api, plain_file(), background=True)['id']}"
        )
        until(lambda: api("GET", path)["status"] != "IMPORTING")
        load.await_rounds(8)

    assert load.failures == []
    assert [api("GET", path)[name] for name in ("status", "blockCount")] == ["READY", PLAIN_BLOCKS]
    assert not any("locked" in other.server.output for other in apis)
    load.assert_nothing_lost(api)
    assert_whole(sqlite_site, api)
