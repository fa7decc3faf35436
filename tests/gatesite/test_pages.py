"""In a browser, where the `page` fixture fails on any violation of the content security policy."""

from django.contrib import admin
from django.urls import reverse
from playwright.sync_api import expect

from gatesite import first_admin

PASSWORD = "a moat full of axolotls"


def test_the_first_admin_signs_up_out_and_in(page, live_server, assert_accessible):
    page.goto(live_server.url + first_admin.link())
    assert_accessible(page)
    for name, text in {"username": "ada", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.locator(f"[name={name}]").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Welcome, ada")).to_be_visible()

    page.get_by_role("button", name="Account: ada").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(f"{live_server.url}/accounts/password/")
    assert_accessible(page)
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Change password")).to_be_visible()
    assert_accessible(page)


def test_the_api_docs_work_under_the_policy(sign_in, admin_user, live_server):
    page = sign_in(admin_user)
    policy = page.goto(f"{live_server.url}/api/docs").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert "unsafe" not in policy

    page.locator(".opblock-summary-path[data-path='/api/health']").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"ok"')


def test_the_admin_works_under_the_policy(sign_in, admin_user, live_server, gate):
    page = sign_in(admin_user)
    paths = ["/admin/", "/admin/password_change/", f"/admin/gates/gatestructure/{gate.pk}/history/"]
    for model in admin.site._registry:
        if record := model._default_manager.first():
            name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
            paths += [reverse(f"{name}_changelist"), reverse(f"{name}_change", args=[record.pk])]

    for path in paths:
        response = page.goto(live_server.url + path)
        assert response.ok and "content-security-policy" in response.headers, path
