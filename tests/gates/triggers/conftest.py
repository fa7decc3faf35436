"""Placing and firing triggers through the API."""

import pytest

from gates.models import World

ALEX = "7c9e6679-7425-40de-944b-e07fc1f90ae7"


@pytest.fixture
def cave(db):
    return World.objects.create(name="cave")


@pytest.fixture
def place(api, world):
    """Return a function that creates a trigger, and returns it as the API shows it."""

    def place(code, position, within=world, **data):
        body = {"worldId": within.pk, "position": position, "type": code, "data": data}
        response = api.post("/api/triggers", body)
        assert response.status_code == 201, response.content
        return response.json()

    return place


@pytest.fixture
def spawn(place, cave):
    return place("SPAWN_POINT", [9, 30, 9], cave, spawnPointId="entrance")


@pytest.fixture
def to_cave(spawn, cave):
    """The data of a link to `spawn`."""
    return {"targetWorldId": cave.pk, "spawnPointId": "entrance"}


@pytest.fixture
def fire(api_as):
    """Return a function that reports Alex's step on a trigger's block, and returns the actions."""
    plugin = api_as("plugin")

    def fire(trigger, event=None, **more):
        step = {"worldId": trigger["worldId"], "position": trigger["position"], "player": ALEX}
        response = plugin.post("/api/triggers/fire", step | {"event": event or trigger["firesOn"]} | more)
        assert response.status_code == 200, response.content
        return response.json()["actions"]

    return fire


@pytest.fixture
def reread(api):
    return lambda trigger: api.get(f"/api/triggers/{trigger['id']}").json()
