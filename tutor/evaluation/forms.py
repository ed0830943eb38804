from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tutor.courses.access import Seat, documents_of
from tutor.evaluation.labels import LONGEST_QUOTE, LONGEST_TEXT, asked_before
from tutor.evaluation.models import GoldenQuestion, Kind, Split
from tutor.evaluation.reviewing import SELECTIONS


def text_area(rows: int) -> forms.Textarea:
    return forms.Textarea({"rows": rows, "dir": "auto"})


class GoldenQuestionForm(forms.Form):
    """It shows a question's first piece of evidence. Any others are kept."""

    question = forms.CharField(label=_("Question"), max_length=LONGEST_TEXT, widget=text_area(2))
    kind = forms.ChoiceField(label=_("What should happen"), choices=Kind, initial=Kind.ANSWERABLE)
    doc = forms.ChoiceField(
        label=_("Document"), required=False, help_text=_("The one that has the answer, or that must stay hidden.")
    )
    quote = forms.CharField(
        label=_("Sentence"),
        required=False,
        max_length=LONGEST_QUOTE,
        widget=text_area(2),
        help_text=_("Paste it from the document. Left empty, any passage of the document counts."),
    )
    answer = forms.CharField(
        label=_("A right answer"),
        required=False,
        max_length=LONGEST_TEXT,
        widget=text_area(2),
        help_text=_("Optional. The tutor's wording can be graded against it."),
    )
    earlier = forms.CharField(
        label=_("Asked just before"),
        required=False,
        widget=text_area(2),
        help_text=_("Only for a follow-up such as “And where is that?”. One question to a line."),
    )
    split = forms.ChoiceField(
        label=_("Part of the set"),
        choices=Split,
        initial=Split.DEVELOPMENT,
        help_text=_("Hold some questions out, and do not adjust the course to them, to keep a fair measure."),
    )

    def __init__(self, seat: Seat, data: Any, golden: GoldenQuestion | None = None) -> None:
        self.golden = golden or GoldenQuestion()
        first = self.golden.evidence[0] if self.golden.evidence else {}
        shown = {name: getattr(self.golden, name) for name in ("question", "kind", "answer", "split")}
        super().__init__(data, initial=shown | first | {"earlier": "\n".join(self.golden.earlier)})
        titles = dict(documents_of(seat).exclude(version=None).order_by("title").values_list("source", "title"))
        named = {first["doc"]: first["doc"]} if first.get("doc") else {}
        self.fields["doc"].choices = [("", _("Any document")), *(named | titles).items()]  # type: ignore[attr-defined]

    def label(self) -> dict[str, Any]:
        given = self.cleaned_data
        first = [{"doc": given["doc"], "quote": given["quote"]}] if given["doc"] or given["quote"] else []
        label = {name: given[name] for name in ("question", "kind", "answer", "split")}
        label["evidence"] = first + self.golden.evidence[1:]
        if "question" in self.changed_data:
            label["language"] = ""
        if asked_before(given["earlier"]) != asked_before(self.initial["earlier"]):
            label["history"] = asked_before(given["earlier"])
        return label


class ImportForm(forms.Form):
    file = forms.FileField(
        label=_("CSV or JSON Lines file"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.jsonl,.json"}),
        help_text=_(
            "Columns: question, kind, doc, quote, answer. A question that is already here takes the new label."
        ),
    )


class AnswerFilterForm(forms.Form):
    show = forms.ChoiceField(choices=[(name, name) for name in SELECTIONS], required=False)
    before = forms.DateTimeField(required=False)


class ExpectedForm(forms.Form):
    expected = forms.CharField(
        label=_("Which sentence of the course answers it?"),
        required=False,
        max_length=LONGEST_QUOTE,
        widget=text_area(2),
        help_text=_("Paste it, to see whether search missed it or the tutor had it and did not use it."),
    )
