from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.db import connection

from gates.errors import Conflict
from gates.services.accounts.people import Rank, set_rank

PASSWORD = "a moat full of eels"


def new_person(**values):
    return {"username": "alex", "role": "builder", "password": PASSWORD, "repeated": PASSWORD} | values


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("viewer", [200, 403, 403]), ("builder", [200, 200, 403]), ("admin", [200, 200, 200])],
)
def test_a_role_opens_its_pages_and_no_others(admin_client, client, role, allowed):
    admin_client.post("/people/", new_person(role="admin"))
    alex = User.objects.get(username="alex")
    admin_client.post(f"/people/{alex.pk}/role/", {"role": role})

    client.force_login(alex)

    assert [client.get(url).status_code for url in ("/places/", "/places/domains/new/", "/keys/")] == allowed
    assert alex.check_password(PASSWORD)


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"username": "ADMIN"}, "username"),
        ({"username": "two words"}, "username"),
        ({"username": "x" * 151}, "username"),
        ({"repeated": "another"}, "repeated"),
        ({"password": "short", "repeated": "short"}, "password"),
        ({"role": "king"}, "role"),
    ],
)
def test_a_bad_person_is_refused_beside_the_field(admin_client, values, field):
    response = admin_client.post("/people/", new_person(**values))

    assert list(response.context["form"].errors) == [field]
    assert User.objects.count() == 1


@pytest.mark.parametrize(
    ("url", "values"),
    [
        ("/people/{}/role/", {"role": "builder"}),
        ("/people/{}/deactivate/", {}),
        ("/admin/auth/user/{}/delete/", {"post": "yes"}),
        (
            "/admin/auth/user/{}/change/",
            {"username": "admin", "is_active": "on", "date_joined_0": "2030-01-01", "date_joined_1": "12:00"},
        ),
    ],
)
def test_the_last_active_admin_stays(admin_client, admin_user, url, values):
    User.objects.create_superuser("retired", is_active=False)

    response = admin_client.post(url.format(admin_user.pk), values, follow=True)

    assert "must keep one active admin" in response.text
    assert User.objects.filter(pk=admin_user.pk, is_superuser=True, is_active=True).exists()


@pytest.mark.server_db
def test_two_admins_who_step_down_at_once_leave_one(transactional_db):
    ids, start = [User.objects.create_superuser(name).pk for name in ("one", "two")], Barrier(2)

    def step_down(pk):
        start.wait()
        try:
            return bool(set_rank(pk, Rank.VIEWER))
        except Conflict:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(step_down, ids)) == [False, True]


def test_deactivation_signs_out_until_it_is_undone(admin_client, builder_client, builder):
    admin_client.post(f"/people/{builder.pk}/deactivate/")
    assert builder_client.get("/places/").status_code == 302

    admin_client.post(f"/people/{builder.pk}/activate/")
    builder_client.force_login(builder)
    assert builder_client.get("/places/").status_code == 200


def test_a_new_password_ends_other_sessions_but_not_ones_own(
    admin_client, admin_user, builder_client, builder
):
    for person in (builder, admin_user):
        admin_client.post(f"/people/{person.pk}/password/", {"password": PASSWORD, "repeated": PASSWORD})
        person.refresh_from_db()
        assert person.check_password(PASSWORD)

    assert builder_client.get("/places/").status_code == 302
    assert admin_client.get("/people/").status_code == 200


def test_a_new_password_lifts_a_lockout(admin_client, client, builder):
    for _ in range(5):
        locked = client.post("/accounts/login/", {"username": "builder", "password": "wrong"})

    admin_client.post(f"/people/{builder.pk}/password/", {"password": PASSWORD, "repeated": PASSWORD})

    assert locked.status_code == 429
    assert client.post("/accounts/login/", {"username": "builder", "password": PASSWORD}).status_code == 302
