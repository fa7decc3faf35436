import re

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from playwright.sync_api import expect

from gates.geometry import design
from gates.ui.badges import STATE_LOOKS
from gates.widgets import MaterialField, MaterialListField
from tests.gates.ui.stage import answer


class Everything(forms.Form):
    name = forms.CharField(help_text="As players see it.")
    invincible = forms.BooleanField(required=False)
    side = forms.ChoiceField(choices=[("l", "Left"), ("r", "Right")], widget=forms.RadioSelect)
    icon = MaterialField(required=False)
    whitelist = MaterialListField(required=False)


def test_a_visit_to_the_django_admin_leaves_dark_mode_on(sign_in, admin_user, live_server):
    page = sign_in(admin_user)
    page.emulate_media(color_scheme="dark")
    page.goto(f"{live_server.url}/admin/")

    page.get_by_role("link", name="View site").click()

    expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")


def test_components_are_accessible_and_fit_a_phone_in_both_themes(stage, assert_accessible):
    source = """<div class="card card-body">{% form_fields form %}{% pagination page %}
      <p>{% for type in types %}{% type_badge type %} {% endfor %}{% health_bar 20 100 %}
      {% for state in states %}{% state_badge state %} {% endfor %}</p>
      {% empty_state "world" "Nothing" "Yet." %}{% copy_button "x" %}{% endempty_state %}</div>"""
    context = {
        "form": Everything({"whitelist": ["minecraft:stone"]}),
        "page": Paginator(range(500), 10).page(7),
        "types": list(design.GateType),
        "states": STATE_LOOKS,
    }
    page = stage(page=lambda request: answer(request, source, **context))
    assert_accessible(page)

    page.set_viewport_size({"width": 400, "height": 800})
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.get_by_role("button", name="Menu").click()
    expect(page.get_by_role("link", name="Worlds")).to_be_visible()

    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-bs-theme", "light")


def test_material_pickers_search_and_survive_a_swap(stage):
    source = """<form hx-post="/stage/page" hx-swap="outerHTML">{% form_fields form %}
      <button>Send</button>
      <output>{{ form.cleaned_data.icon }} {{ form.cleaned_data.whitelist|join:" " }}</output>
      </form>"""
    page = stage(
        page=lambda request: answer(
            request, source, 400 if request.POST else 200, form=Everything(request.POST)
        )
    )

    def choose(name, text, key):
        page.get_by_role("combobox", name=name).fill(text)
        page.locator(f".ts-dropdown [data-value='{key}']:visible").click()

    choose("Icon", "gold bl", "minecraft:gold_block")
    choose("Whitelist", "oak pl", "minecraft:oak_planks")
    page.get_by_label("Name").fill("Gate")
    page.get_by_label("Left").check()
    page.get_by_role("button", name="Send").click()
    expect(page.locator("output")).to_have_text("minecraft:gold_block minecraft:oak_planks")
    expect(page.locator(".ts-control .item .swatch rect[fill^='#']")).to_have_count(2)

    choose("Whitelist", "iron bars", "minecraft:iron_bars")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("output")).to_have_text(
        "minecraft:gold_block minecraft:oak_planks minecraft:iron_bars"
    )


def test_nothing_is_sent_until_it_is_confirmed(stage):
    sent = []
    source = """<button hx-post="/stage/act?by=htmx" hx-confirm="Sure?">Break</button>
      <form method="post" action="/stage/act" data-confirm="Delete <b>it</b>?" data-confirm-label="Delete">
      {% csrf_token %}<button name="by" value="form">Remove</button></form>"""

    def act(request):
        sent.append(request.GET.get("by") or request.POST["by"])
        return HttpResponse("Done")

    page = stage(page=lambda request: answer(request, source), act=act)
    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Remove").click()
    expect(dialog).to_contain_text("Delete <b>it</b>?")
    dialog.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Break").click()
    dialog.get_by_role("button", name="Confirm").click()
    expect(page.get_by_role("button", name="Done")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    dialog.get_by_role("button", name="Delete").click()
    expect(page).to_have_url(re.compile("/stage/act"))
    assert sent == ["htmx", "form"]


def test_a_failed_request_is_told_and_an_ended_session_leads_to_sign_in(stage):
    page = stage(
        page=lambda request: answer(request, '<button hx-get="/stage/refuse">Try</button>'),
        refuse=lambda request: HttpResponse("The gate is locked.", status=409, content_type="text/plain"),
    )
    page.get_by_role("button", name="Try").click()
    expect(page.locator("#toasts")).to_have_text("The gate is locked.")

    page.context.clear_cookies()
    page.get_by_role("button", name="Try").click()
    expect(page).to_have_url(re.compile(r"/accounts/login/\?next=%2Fstage%2Fpage"))
