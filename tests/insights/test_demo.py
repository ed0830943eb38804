from datetime import timedelta

from django.utils import timezone

from accounts.models import Member
from tenants import chores
from tenants.context import enter
from tenants.models import Chore
from tests.cast import School
from tests.insights.asking import counts, gaps_of
from tutor.courses.models import Course
from tutor.local import demo, demo_class


def test_the_demo_has_an_inbox_charts_and_an_answer_for_its_learner_and_calls_no_model(database, anthropic):
    with enter(demo.demo_organization()):
        people = Member.objects.in_bulk([demo.OWNER, demo.INSTRUCTOR, demo.LEARNER], field_name="email")
        owner, instructor, learner = (people[email] for email in (demo.OWNER, demo.INSTRUCTOR, demo.LEARNER))
        school = School(
            Chore.objects.first().organization, Course.objects.get(), owner, instructor, None, learner, None
        )
        Chore.objects.exclude(function__endswith=".add_questions").delete()
        chores.run_due(timezone.now() + timedelta(seconds=11))
        demo_class.add_questions()

        assert [count for _question, count in counts(school)[:2]] == [4, 2]
        assert (len(gaps_of(school, sent=True)), sum(gap["thumbed_down"] for gap in gaps_of(school))) == (1, 1)
        found = school.api(instructor).get(f"/api/v1/courses/{school.course.id}/insights").json()
        assert (found["questions"], len(found["topics"]), len(found["passages"])) == (34, 10, 10)
        assert "has answered a question" in school.client(learner).get(f"/courses/{school.course.id}").text
        assert anthropic.calls == []
