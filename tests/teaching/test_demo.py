from tests.billing.spending import run_chores
from tests.documents import add_document
from tutor.courses.access import instructor_seat_in, own_seat_in
from tutor.local import demo, demo_teaching
from tutor.practice.mastery import class_mastery
from tutor.practice.rounds import overview_of
from tutor.teaching.arrangements import assignments_of, pauses_of


def test_the_demo_has_an_assignment_a_pause_and_practice_without_a_model(school, anthropic):
    for pattern in ("problem-*.md", "lecture-[34]*.md"):
        for path in demo.COURSE_FILES.glob(pattern):
            add_document(school, path.name, path.read_bytes(), **demo.DETAILS.get(path.name, {}))
    school.learner.email = demo.LEARNER
    school.learner.save()
    seat = instructor_seat_in(school.instructor, school.course.id)
    demo_teaching.arrange(seat)
    run_chores()

    [assigned] = assignments_of(seat)
    assert (assigned.gets_hints, assigned.key.staff_only, pauses_of(seat).get().is_on) == (True, True, False)
    overview = overview_of(own_seat_in(school.learner, school.course.id))
    assert (overview.due, [each.topic for each in overview.remembered]) == (2, ["Lecture 4: Hash tables"])
    assert [each.learners for each in class_mastery(school.course)] == [9, 9]
    assert anthropic.calls == []
