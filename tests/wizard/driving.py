"""Two ways through the wizard: requests like those of its script, and a real browser."""

import html
import json
import re
from uuid import uuid4

from playwright.sync_api import expect

from wizard.models import Draft

PORTCULLIS_GRID = {
    "anchor_point": "0 64 0",
    "reference_point1": "2 64 0",
    "reference_point2": "0 64 1",
    "geometry_height": "4",
}


class Tab:
    """One tab of a browser. `text` is the last answer, and `state` what the script was told to show."""

    def __init__(self, client):
        self.client = client

    def open(self, url):
        return self._arrive(self.client.get(url, follow=True))

    def step(self, number):
        return self.open(self.draft.url_of(number))

    def _arrive(self, response):
        self.response, self.text = response, html.unescape(response.content.decode())
        form = re.search(r'<form id="wizard" method="post" action="([^"]+)"', self.text)
        self.url = form and form[1]
        self.page, self.turn = uuid4().hex, 0
        self.carried = {}
        if 'name="unsaved"' in self.text:
            entries = response.context["entries"]
            places = ("world", "domain", "district")
            self.carried = {name: entries[name] for place in places for name in (place, f"new_{place}")}
            self.carried["unsaved"] = "1"
        return self

    @property
    def draft(self):
        return Draft.objects.get(key=self.url.split("/")[2])

    @property
    def number(self):
        return int(self.url.split("/")[3])

    def body(self, values, actions=()):
        self.turn += 1
        envelope = {"page": self.page, "turn": self.turn, "touched": " ".join(values)}
        # A browser leaves out a box that is not ticked.
        sent = {name: value for name, value in values.items() if value is not False}
        return self.carried | sent | envelope | {"actions": json.dumps(actions)}

    def type(self, *actions, **values):
        self.response = self.client.post(self.url, self.body(values, actions), headers={"HX-Request": "true"})
        assert self.response.status_code == 200, self.response.content
        self.text = html.unescape(self.response.content.decode())
        self.state = json.loads(html.unescape(re.search(r'data-state="([^"]*)"', self.response.text)[1]))
        return self

    def click(self, cell, camera=(1, 70, -20)):
        return self.type({"do": "click", "cell": cell, "camera": camera})

    def press_fix(self, label):
        button = re.search(
            rf'data-fix="([^"]*)"[^>]*><svg(?:(?!</button>).)*{label}', self.response.text, re.S
        )
        return self.type({"do": "fix", "values": json.loads(html.unescape(button[1]))})

    def press(self, go="next", *, button=None, **values):
        body = self.body(values) | (button or {"go": go})
        return self._arrive(self.client.post(self.url, body, follow=True))

    def to_geometry(self, name="Portcullis", **type_values):
        return self.press(name=name).press(**type_values)

    def to_review(self, name="Portcullis"):
        return self.to_geometry(name).press(**PORTCULLIS_GRID).press().press()

    def count(self, unit="blocks"):
        found = re.search(rf'data-count="{unit}">([\d,]+)', self.text)
        return found and int(found[1].replace(",", ""))

    @property
    def findings(self):
        return re.findall(r'data-finding="(\w+)"', self.text)

    @property
    def scene(self):
        return json.loads(re.search(r"<div hidden data-viewer-scene>(.*?)</div>", self.response.text)[1])

    def error(self, name):
        """Return what stands beside a field on a whole page."""
        box = re.search(
            rf'id="id_{name}_error"[^>]*>\s*(?:<div class="invalid-feedback">(.*?))?</div>', self.text
        )
        return box[1]


class BrowserWizard:
    def __init__(self, page, site, viewer):
        self.page, self.site, self.viewer = page, site, viewer
        self.count = page.locator("[data-count=blocks]")

    def open(self, path="/wizard/"):
        self.page.goto(self.site + path)

    def box(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()

    def saved(self):
        expect(self.page.locator("#wizard-saved")).to_have_text("Draft saved")
        expect(self.page.locator("#wizard[data-saving]")).to_have_count(0)

    def at(self, step):
        expect(self.page.get_by_role("heading", name=f"Step {step} of 6")).to_be_visible()
        self.page.wait_for_load_state()

    def next(self, step):
        self.button("Next").click()
        self.at(step)

    def jump(self, step):
        self.page.get_by_role("navigation", name="Steps").get_by_role("link").nth(step - 1).click()
        self.at(step)

    def click_block(self, cell):
        with self.page.expect_response(lambda response: response.request.method == "POST"):
            self.viewer.click_block(cell)
        self.saved()

    def finish(self, button="Create gate"):
        """Return the id of the gate whose page the wizard leads to."""
        self.button(button).click()
        self.page.wait_for_url(re.compile(r"/gates/\d+/$"), wait_until="commit")
        return int(self.page.url.split("/")[-2])
