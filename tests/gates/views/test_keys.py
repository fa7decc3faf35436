from gates.models import ApiKey


def test_a_secret_is_shown_once_and_never_cached(admin_client):
    response = admin_client.post("/keys/", {"name": "Survival", "scope": "plugin"})
    secret = response.context["secret"]

    assert secret in response.text
    assert "no-store" in response["Cache-Control"]
    assert secret not in admin_client.get("/keys/").text
    assert ApiKey.objects.get_from_key(secret).scope == "plugin"


def test_a_bad_name_makes_no_key(admin_client):
    response = admin_client.post("/keys/", {"name": "x" * 256, "scope": "read"})

    assert list(response.context["form"].errors) == ["name"]
    assert not ApiKey.objects.exists()
