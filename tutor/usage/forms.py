from django import forms

from accounts.amounts import WholeNumberField

LONGEST_REPORT_DAYS = 366
LARGEST_LIMIT = 100_000_000


class PeriodForm(forms.Form):
    days = forms.IntegerField(min_value=1, max_value=LONGEST_REPORT_DAYS, required=False)


class LimitForm(forms.Form):
    questions = WholeNumberField(min_value=0, max_value=LARGEST_LIMIT, required=False)


class PlanForm(forms.Form):
    plan = forms.SlugField()
    interval = forms.ChoiceField(choices=[("month", "month"), ("year", "year")])


class PackForm(forms.Form):
    pack = forms.SlugField()
