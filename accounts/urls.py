"""Only these of allauth's pages exist: there is no sign-up, and members do not change their own address."""

from allauth.account import views as allauth
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as recovery_codes
from allauth.mfa.totp import views as totp
from django.urls import path

from accounts.views import account, links

urlpatterns = [
    path("account", account.account, name="account"),
    path("account/password", allauth.password_change, name="account_change_password"),
    path("account/password/new", allauth.password_set, name="account_set_password"),
    path("account/confirm", allauth.reauthenticate, name="account_reauthenticate"),
    path("account/confirm/code", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("account/two-step", mfa.index, name="mfa_index"),
    path("account/two-step/on", totp.activate_totp, name="mfa_activate_totp"),
    path("account/two-step/off", totp.deactivate_totp, name="mfa_deactivate_totp"),
    path("account/two-step/codes", recovery_codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path("account/two-step/codes/new", recovery_codes.generate_recovery_codes, name="mfa_generate_recovery_codes"),
    path("account/two-step/codes.txt", recovery_codes.download_recovery_codes, name="mfa_download_recovery_codes"),
    path("accounts/login/", account.SignInView.as_view(), name="account_login"),
    path("accounts/login/code", mfa.authenticate, name="mfa_authenticate"),
    path("accounts/logout", allauth.logout, name="account_logout"),
    path("accounts/forgot", account.forgot_password, name="account_reset_password"),
    path("accounts/link/<token>", links.sign_in_link, name="sign_in_link"),
    path("accounts/password/<token>", links.set_password_link, name="set_password_link"),
]
