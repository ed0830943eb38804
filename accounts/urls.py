from allauth.account import views as allauth
from django.urls import path

from accounts.views import links

urlpatterns = [
    path("accounts/login/", allauth.login, name="account_login"),
    path("accounts/logout", allauth.logout, name="account_logout"),
    path("accounts/link/<token>", links.sign_in_link, name="sign_in_link"),
]
