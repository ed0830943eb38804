from typing import Any

from allauth.account.adapter import get_adapter
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.urls import URLPattern, URLResolver, reverse_lazy


class OperatorSignInForm(AdminAuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """Goes through allauth for its limit on failed attempts."""
        email, password = self.cleaned_data.get("username"), self.cleaned_data.get("password")
        if email and password:
            self.user_cache = get_adapter().authenticate(self.request, email=email.lower(), password=password)
            if not self.user_cache:
                raise self.get_invalid_login_error()
            self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data


class OperatorSite(admin.AdminSite):
    site_header = site_title = "Course Tutor"
    index_title = "Operating"
    login_form = OperatorSignInForm
    enable_nav_sidebar = False

    def get_urls(self) -> list[URLPattern | URLResolver]:
        """Left alone, a model's pages would send a visitor to LOGIN_URL, which the root host does not have."""
        urls = super().get_urls()
        for of_a_model in urls:
            for page in getattr(of_a_model, "url_patterns", ()):
                page.callback.login_url = reverse_lazy("admin:login", current_app=self.name)
        return urls


site = OperatorSite(name="operators")
