"""Signing in and out, changing a password, and creating the first admin."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from gatesite import first_admin

PASSWORD_HELP = "At least 8 characters. Not a common password, not only digits, and unlike the username."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That username and password do not match. Check for capital letters."
    }


class FirstAdminForm(UserCreationForm[User]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "Letters, digits and @ . + - _"
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].help_text = ""


class NewPasswordForm(PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].help_text = ""


class SignIn(views.LoginView):
    form_class = SignInForm
    extra_context = {"needs_first_admin": first_admin.is_needed}


class ChangePassword(SuccessMessageMixin[NewPasswordForm], views.PasswordChangeView):
    form_class = NewPasswordForm
    # Not Django's name for it, which the admin's own page uses too.
    template_name = "registration/password.html"
    success_url = settings.LOGIN_REDIRECT_URL
    success_message = "Your password is changed, and you are signed out everywhere else."


@login_not_required
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
def create_first_admin(request: HttpRequest) -> HttpResponse:
    if not first_admin.is_needed():
        return render(request, "registration/link_used.html", status=410)
    if not first_admin.is_valid(request.GET.get("token", "")):
        return render(request, "registration/link_invalid.html", status=403)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "registration/first_admin.html", {"form": form})
    user = form.save(commit=False)
    if not first_admin.create(user):
        return render(request, "registration/link_used.html", status=410)
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    messages.success(request, f"Welcome, {user.get_username()}. You are this site's admin.")
    return redirect(settings.LOGIN_REDIRECT_URL)


urlpatterns = [
    path("login/", SignIn.as_view(), name="login"),
    # Open to all, or signing out of an expired session would lead to sign-in and back here with a GET.
    path("logout/", login_not_required(views.LogoutView.as_view()), name="logout"),
    path("password/", ChangePassword.as_view(), name="password_change"),
    path("setup/", create_first_admin, name="first-admin"),
]
