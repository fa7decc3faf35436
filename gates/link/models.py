"""Servers, the jobs that wait for their connections, and the players who have been seen on them."""

from django.core.exceptions import ValidationError
from django.core.validators import DomainNameValidator, validate_ipv46_address
from django.db import models
from django.utils import timezone

from gates.link.secrets import decrypt
from gates.models import World
from gates.models.fields import Named, between, name_key

SECRETS = {
    "rcon_password": "RCON password",
    "sftp_password": "SFTP password",
    "sftp_private_key": "SFTP private key",
}


def validate_host(host: str) -> None:
    try:
        validate_ipv46_address(host)
    except ValidationError:
        # With an ending, so that `localhost` and a container's name pass, which may have an underscore.
        message = "Give only a name or an IP address, such as localhost or mc.example.org, without the port."
        DomainNameValidator(accept_idna=False, message=message)(f"{host.replace('_', 'x')}.example")


class LinkState(models.TextChoices):
    OFF = "OFF"
    CONNECTING = "CONNECTING"
    CONNECTED = "CONNECTED"
    FAILED = "FAILED"


class Server(Named):
    """Save one through `services.save_server`. Its worlds are those whose `server` field has its name."""

    enabled = models.BooleanField(default=True, help_text="Off: Gatesite does not connect to it.")
    rcon_host = models.CharField("RCON host", max_length=240, validators=[validate_host])
    rcon_port = models.IntegerField("RCON port", default=25575, validators=between(1, 65535))
    world_folder = models.CharField(
        max_length=1000,
        blank=True,
        help_text="The folder with level.dat: below GATESITE_WORLDS_ROOT, or on the SFTP host.",
    )
    world_guard = models.BooleanField(
        "WorldGuard follows the gates",
        default=False,
        help_text="Deny entry to a gate's region while it is closed, and allow it while it is open.",
    )
    sftp_host = models.CharField("SFTP host", max_length=240, blank=True, validators=[validate_host])
    sftp_port = models.IntegerField("SFTP port", default=22, validators=between(1, 65535))
    sftp_user = models.CharField("SFTP user", max_length=255, blank=True)
    # As in known_hosts, "ssh-ed25519 AAAA...". Pinned at first use, and forgotten when the address changes.
    sftp_host_key = models.TextField("SFTP host key", blank=True, editable=False)

    # Encrypted. Read them with `secret`.
    rcon_password = models.TextField(editable=False)
    sftp_password = models.TextField(blank=True, editable=False)
    sftp_private_key = models.TextField(blank=True, editable=False)

    # Set while a process publishes, so that no other does.
    publishing_holder = models.CharField(max_length=32, blank=True, editable=False)
    publishing_until = models.DateTimeField(null=True, editable=False)

    # One worker at a time holds the connection. Only that one writes the fields below.
    lease_holder = models.CharField(max_length=32, blank=True, editable=False)
    lease_until = models.DateTimeField(null=True, editable=False)

    # Read these through `status.status_of`, which knows when they are out of date.
    state = models.CharField(
        max_length=20, choices=LinkState, default=LinkState.CONNECTING.value, editable=False
    )
    detail = models.TextField(blank=True, editable=False)
    players = models.JSONField(default=list, editable=False)  # The names of those who are online.
    last_seen_at = models.DateTimeField(null=True, editable=False)
    # The stamp of each linked pack that the game has loaded, by world id. Null until it has been asked.
    packs = models.JSONField(null=True, editable=False)

    # The game numbers its events within an epoch. Those up to `handled` have been carried out.
    epoch = models.IntegerField(default=0, editable=False)
    handled = models.IntegerField(default=0, editable=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["name_key"], name="unique_server_name")]

    def secret(self, field: str) -> str:
        """Return one of SECRETS in the clear, or raise SecretLost if the secret key has changed."""
        return decrypt(getattr(self, field), SECRETS[field])

    def worlds(self) -> list[World]:
        # Compared here, since SQLite and MySQL compare text differently.
        return [w for w in World.objects.exclude(server="") if name_key(w.server) == self.name_key]

    @property
    def is_leased(self) -> bool:
        return self.lease_until is not None and self.lease_until > timezone.now()


def server_of(world: World) -> Server | None:
    return Server.objects.filter(name_key=name_key(world.server)).first() if world.server else None


def is_linked(world: World) -> bool:
    """Tell whether the world's pack leaves its decisions to Gatesite."""
    server = server_of(world)
    return server is not None and server.enabled


class Job(models.Model):
    """Work for the process that holds a server's connection. Whoever waits for it deletes it."""

    server = models.ForeignKey(Server, models.CASCADE, related_name="jobs")
    name = models.CharField(max_length=200)
    arguments = models.JSONField()
    deadline = models.DateTimeField()
    started = models.BooleanField(default=False)
    outcome = models.JSONField(null=True)  # {"result": ...} or {"error": "..."}

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class SeenPlayer(models.Model):
    uuid = models.CharField("UUID", max_length=36, unique=True)
    name = models.CharField(max_length=64)
    last_seen_at = models.DateTimeField(help_text="When they last came online.")

    class Meta:
        ordering = ["-last_seen_at", "id"]

    def __str__(self) -> str:
        return self.name
