"""A new type is one class."""

import pytest

from gates.triggers.options import Text, option
from gates.triggers.records import TYPES, Firing

HERE = [1, 64, 2]


@pytest.fixture
def sign_type():
    class Sign(Firing):
        code = "SIGN"
        label = "Sign"
        category = "Story"
        description = "Tells a player something."
        icon = "message"
        fires_on = "ON_INTERACT"

        sign_text: str = option(Text("What it says"), "")

        def problems(self, here, links):
            if not self.sign_text:
                yield "This sign is blank. Write something."

        def fire(self, visit):
            yield {"type": "say", "text": self.sign_text}

    yield
    TYPES.pop("SIGN", None)


def test_one_class_reaches_the_api_the_schema_the_palette_and_the_form(
    sign_type, api, builder_client, place, fire, reread
):
    sign = place("sign", HERE)
    assert sign["data"] == {"signText": "", "oneShot": False, "playerOnly": True}
    assert sign["problems"] == ["This sign is blank. Write something."]

    page = builder_client.get(f"/triggers/{sign['id']}/").text
    for part in ("<legend>Story</legend>", 'value="SIGN"', "Tells a player something.", "What it says"):
        assert part in page
    form = {"sign_text": "Beware", "one_shot": "on", "position": "1 64 2"}
    builder_client.post(f"/triggers/{sign['id']}/save/", form)

    assert reread(sign)["problems"] == []
    assert [fire(sign), fire(sign)] == [[{"type": "say", "text": "Beware"}], []]
    assert b"signText" in api.get("/api/schema").content


def test_a_trigger_whose_class_is_gone_is_flagged(sign_type, builder_client, place, fire, reread):
    sign = place("SIGN", HERE, signText="Beware")
    del TYPES["SIGN"]

    assert "not installed" in reread(sign)["problems"][0]
    assert fire(sign) == []
    assert "not installed" in builder_client.get(f"/triggers/{sign['id']}/").text
