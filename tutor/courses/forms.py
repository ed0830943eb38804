from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from accounts.amounts import WholeNumberField
from retrieval.models import Document
from tutor.courses.documents import Details
from tutor.courses.models import Course, Group, Kind, Visibility
from tutor.site.fields import check_year


def moment(label: Any) -> forms.DateTimeField:
    help_text = format_lazy(_("Time zone: {}"), lazy(timezone.get_current_timezone_name, str)())
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=help_text, required=False, widget=widget, validators=[check_year])


class CourseForm(forms.Form):
    title = forms.CharField(label=_("Title"), max_length=200)
    description = forms.CharField(
        label=_("Description"), max_length=2000, required=False, widget=forms.Textarea({"rows": 3})
    )


class CopyForm(forms.Form):
    title = forms.CharField(
        label=_("Title of the copy"),
        help_text=_("Name the term in it, so that everyone can tell the two courses apart."),
        max_length=200,
    )
    shift_days = WholeNumberField(
        label=_("Move dates forward by this many days"),
        help_text=_("Applies to release times and due dates. 364 keeps the weekdays, a year later."),
        initial=0,
        min_value=-3660,
        max_value=3660,
        widget=forms.TextInput,  # A phone's keypad for digits may have no minus sign.
    )


class GroupForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)


class WithGroups(forms.Form):
    """Offers the course's groups, if it has any."""

    groups = forms.ModelMultipleChoiceField(
        Group.objects.none(),
        label=_("Only these groups"),
        help_text=_("With none ticked, it is for every learner."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(self, course: Course, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        groups = course.groups.order_by("name")
        cast(forms.ModelMultipleChoiceField[Group], self.fields["groups"]).queryset = groups
        if not groups.exists() and "groups" not in self.data:
            self.fields["groups"].widget = forms.MultipleHiddenInput()


class PreviewForm(WithGroups):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["groups"].label, self.fields["groups"].help_text = _("A learner in these groups"), ""


class DetailsForm(WithGroups):
    kind = forms.ChoiceField(label=_("Kind"), choices=Kind, initial=Kind.MATERIAL, required=False)
    visibility = forms.ChoiceField(
        label=_("Who may read it"),
        choices=Visibility,
        initial=Visibility.LEARNERS,
        required=False,
        help_text=_("What you mark as an answer key becomes staff only."),
        # A form that was opened before a colleague hid the document must not open it again.
        show_hidden_initial=True,
    )
    release_at = moment(_("Hide from learners until"))
    due_at = moment(_("Due"))

    field_order = ["title", "content", "kind", "visibility", "groups", "release_at", "due_at", "pinned"]

    def details(self) -> Details:
        """Only what the person changed."""
        changed = {name: self.cleaned_data[name] for name in self.changed_data if name in Details.__annotations__}
        if "groups" in changed:
            changed["groups"] = [group.id for group in changed["groups"]]
        return cast(Details, {name: value for name, value in changed.items() if value != ""})


class DocumentForm(DetailsForm):
    title = forms.CharField(label=_("Title"), max_length=300)
    pinned = forms.BooleanField(
        label=_("Pin it"),
        required=False,
        help_text=_("The tutor has a pinned document before it at every question. Good for a syllabus."),
    )


class NoteForm(DocumentForm):
    content = forms.CharField(
        label=_("Text"), help_text=_("Markdown works here."), widget=forms.Textarea({"rows": 14, "dir": "auto"})
    )


class SelectionForm(forms.Form):
    action = forms.ChoiceField(choices=[*Visibility.choices, ("delete", _("Delete"))])

    def __init__(self, offered: QuerySet[Document], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["documents"] = forms.ModelMultipleChoiceField(offered)


def initial_details(document: Document) -> dict[str, Any]:
    material = document.material
    dates = {"release_at": document.release_at, "due_at": material.due_at}
    return {
        "title": document.title,
        "kind": material.kind,
        "visibility": Visibility.STAFF if document.staff_only else Visibility.LEARNERS,
        "groups": document.groups,
        "pinned": material.pinned,
        **{name: timezone.localtime(at).replace(second=0, microsecond=0) for name, at in dates.items() if at},
    }
