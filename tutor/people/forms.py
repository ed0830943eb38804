from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from accounts.forms import EmailForm, NewAccountForm
from accounts.models import Member, Role
from accounts.roles import roles_given_by
from tutor.courses.models import Course, CourseRole, Group
from tutor.people import rosters


class RosterForm(forms.Form):
    addresses = forms.CharField(
        label=_("Email addresses"),
        required=False,
        strip=False,
        widget=forms.Textarea(
            {"rows": 6, "spellcheck": "false", "placeholder": "ada@school.edu\nGrace Hopper <grace@school.edu>"}
        ),
        help_text=_("One or many. You can paste from an email or a spreadsheet."),
    )
    file = forms.FileField(
        label=_("Or a CSV roster"),
        required=False,
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt"}),
        help_text=_("It needs a column headed Email. Name and Role are read too, and in a course, Group or Section."),
    )
    role = forms.ChoiceField(label=_("Role"), initial="learner", help_text=_("For everyone whose row names none."))

    def __init__(self, roles: Sequence[Role | CourseRole], *args: Any) -> None:
        super().__init__(*args)
        self.roles = roles
        self.fields["role"].choices = [(role.value, role.label) for role in roles]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if bool(self.cleaned_data.get("addresses", "").strip()) == bool(self.cleaned_data.get("file")):
            raise ValidationError(_("Either type addresses or choose a file."))

    def roster(self) -> rosters.Roster:
        return rosters.read(self.cleaned_data["file"] or self.cleaned_data["addresses"], self.roles)


class SearchForm(forms.Form):
    q = forms.CharField(required=False, max_length=200)


class MemberSearchForm(SearchForm):
    role = forms.ChoiceField(required=False, choices=Role.choices)
    removed = forms.BooleanField(required=False)


class MemberForm(forms.Form):
    name = forms.CharField(label=_("Name"), required=False, max_length=200, widget=forms.TextInput({"dir": "auto"}))
    role = forms.ChoiceField(
        label=_("Role"),
        help_text=_(
            "Instructors can create courses. Admins manage everything but billing. "
            "Making someone an owner, or promoting an unconfirmed account, "
            "ends its password and keys and makes a new link."
        ),
    )

    def __init__(self, admin: Member, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["role"].choices = [(role.value, role.label) for role in roles_given_by(admin)]  # type: ignore[attr-defined]


class EnrolmentForm(forms.Form):
    role = forms.ChoiceField(
        label=_("Role in this course"),
        choices=CourseRole.choices,
        help_text=_("Assistants read staff documents and answer the inbox. Instructors also manage the course."),
    )
    groups = forms.ModelMultipleChoiceField(
        Group.objects.none(), label=_("Groups"), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, course: Course, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["groups"].queryset = groups = course.groups.order_by("name")  # type: ignore[attr-defined]
        if not groups:
            del self.fields["groups"]


class JoinForm(EmailForm, NewAccountForm):
    field_order = ["name", "email"]
