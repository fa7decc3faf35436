"""Who is calling, and what they may do."""

from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import AnonymousUser
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated, PermissionDenied
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from gates.models import ApiKey, Scope
from gates.services.accounts.keys import use_key
from gates.services.accounts.roles import BUILD_PERMISSION, VIEW_PERMISSION
from gates.services.writes import Actor, Door

if TYPE_CHECKING:
    from rest_framework.views import APIView


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, ApiKey] | None:
        scheme, _, bearer = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        secret = bearer if scheme.lower() == "bearer" else request.META.get("HTTP_X_API_KEY")
        if secret is None:
            return None
        key = use_key(secret.strip())
        if key is None:
            raise AuthenticationFailed("This key is unknown, revoked or expired. Create a new one.")
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def require_scope(request: Request, needed: Scope) -> None:
    """Refuse a caller whose key or role is too narrow. Builders count as `admin`, viewers as `read`."""
    if isinstance(request.auth, ApiKey):
        if not Scope(request.auth.scope).covers(needed):
            raise PermissionDenied(
                f"This needs a key with the scope {needed}; yours has {request.auth.scope}."
            )
    elif not request.user.is_authenticated:
        raise NotAuthenticated("Send a key as 'Authorization: Bearer KEY' or 'X-API-Key: KEY', or sign in.")
    elif not request.user.has_perm(VIEW_PERMISSION if needed == Scope.READ else BUILD_PERMISSION):
        raise PermissionDenied("Your role does not allow this. Ask an admin for a wider one.")


class HasScope(BasePermission):
    """Reading needs `read` and writing `admin`, unless the view's `scopes` names its action or method."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        method = request.method or ""
        default = Scope.READ if method in SAFE_METHODS else Scope.ADMIN
        name = getattr(view, "action", None) or method.lower()
        require_scope(request, getattr(view, "scopes", {}).get(name, default))
        return True


def actor_of(request: Request) -> Actor:
    name = f"key {request.auth.name}" if isinstance(request.auth, ApiKey) else request.user.get_username()
    return Actor(name, Door.API)
