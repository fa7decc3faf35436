from datetime import timedelta

import pytest
import time_machine
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from gatesite import first_admin

pytestmark = pytest.mark.django_db

GOOD = "a moat full of axolotls"
NEW_ADMIN = {"username": "ada", "password1": GOOD, "password2": GOOD}


def sign_in(client, password, path="/accounts/login/", username="builder", **request):
    return client.post(path, {"username": username, "password": password}, **request)


def is_signed_in(client):
    return client.get("/accounts/password/").status_code == 200


def test_the_link_creates_one_admin_and_signs_them_in(client):
    link = first_admin.link()

    assert client.post(link, NEW_ADMIN).url == "/"
    assert is_signed_in(client)
    assert Client().post(link, NEW_ADMIN | {"username": "eve"}).status_code == 410

    ada = User.objects.get()
    assert (ada.username, ada.is_superuser, ada.is_staff) == ("ada", True, True)
    assert ada.check_password(GOOD)


def test_the_slower_of_two_first_admins_is_not_saved():
    assert first_admin.create(User(username="ada"))
    assert not first_admin.create(User(username="eve"))
    assert User.objects.get().username == "ada"


@pytest.mark.parametrize("query", ["", "?token=", "?token=admin", "?token=admin.1.x", "?token=%00.é.%ff"])
def test_a_wrong_link_creates_nobody(client, query):
    assert client.post(f"/accounts/setup/{query}", NEW_ADMIN).status_code == 403
    assert not User.objects.exists()


def test_the_link_expires_after_a_day(client):
    link = first_admin.link()
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert "restart Gatesite" in client.get(link).text


@pytest.mark.parametrize(
    ("password", "reason"),
    [("x7!", "too short"), ("minecraft", "too common"), ("8406172935", "numeric"), ("castellan1", "similar")],
)
def test_weak_passwords_are_refused(client, password, reason):
    form = {"username": "castellan", "password1": password, "password2": password}

    assert reason in client.post(first_admin.link(), form).text
    assert not User.objects.exists()


def test_sign_in_points_at_the_link_until_there_is_an_account_and_never_shows_it(client):
    page = client.get("/accounts/login/").text
    assert "There is no account yet" in page
    assert "/accounts/setup/" not in page

    User.objects.create_user("ada")
    assert "There is no account yet" not in client.get("/accounts/login/").text


@pytest.mark.parametrize(("wanted", "reached"), [("/worlds/", "/worlds/"), ("//example.org/", "/")])
def test_sign_in_leads_on_only_within_the_site(client, builder, wanted, reached):
    assert sign_in(client, "password", f"/accounts/login/?next={wanted}").url == reached


def test_signing_out_works_with_and_without_a_session(builder_client):
    for _ in range(2):
        assert builder_client.post("/accounts/logout/").url == "/accounts/login/"
        assert not is_signed_in(builder_client)


def test_a_new_password_ends_the_other_sessions(builder_client):
    elsewhere = Client()
    assert elsewhere.login(username="builder", password="password")

    form = {"old_password": "password", "new_password1": GOOD, "new_password2": GOOD}
    assert builder_client.post("/accounts/password/", form).url == "/"

    assert is_signed_in(builder_client)
    assert not is_signed_in(elsewhere)
    assert User.objects.get().check_password(GOOD)


@pytest.mark.parametrize("path", ["/accounts/login/", "/admin/login/"])
def test_five_wrong_passwords_pause_sign_in_for_a_quarter_of_an_hour(client, admin_user, path):
    def attempt(password, minutes=0):
        with time_machine.travel(timezone.now() + timedelta(minutes=minutes)):
            return sign_in(client, password, path, "admin")

    assert [attempt("wrong").status_code for _ in range(5)] == [200, 200, 200, 200, 429]

    refused = attempt("password", minutes=14)
    assert refused.status_code == 429
    assert "wrong 5 times. Wait 15 minutes" in refused.text
    assert not is_signed_in(client)
    assert attempt("password", minutes=16).status_code == 302


def test_a_stranger_cannot_lock_a_user_out(client, builder):
    for _ in range(5):
        sign_in(client, "wrong", REMOTE_ADDR="127.0.0.2")

    assert sign_in(client, "password").status_code == 302
    assert sign_in(Client(), "password", REMOTE_ADDR="127.0.0.2").status_code == 429


@pytest.mark.parametrize("username", ["x" * 5000, "a\0b", "🏰"])
def test_odd_usernames_are_only_wrong(client, username):
    assert sign_in(client, "wrong", username=username, HTTP_USER_AGENT="é" * 5000).status_code == 200


@pytest.mark.parametrize("path", ["/accounts/login/", "/accounts/password/", "/admin/login/", "/api/worlds"])
def test_a_session_cannot_post_without_the_csrf_token(admin_user, path):
    client = Client(enforce_csrf_checks=True)
    client.force_login(admin_user)

    assert client.post(path, {"name": "world"}, content_type="application/json").status_code == 403
