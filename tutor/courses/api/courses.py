from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.courses import courses, groups
from tutor.courses.access import courses_of, group_in, instructor_seat_in, seat_in, staff_seat_in
from tutor.courses.models import Course, Group
from tutor.site.fields import Switch, Text
from tutor.site.rest import Endpoint


class CourseSerializer(serializers.ModelSerializer[Course]):
    title = Text(max_length=200)
    description = Text(max_length=2000, allow_blank=True, required=False)

    class Meta:
        model = Course
        fields = ["id", "title", "description", "created_at", "archived_at"]
        read_only_fields = ["archived_at"]


class CourseChangeSerializer(CourseSerializer):
    archived = Switch(required=False, help_text="An archived course can be read, but takes no new documents.")

    class Meta(CourseSerializer.Meta):
        # `archived_at` is read-only. It is here so that a course sent back whole is not taken for a slip.
        fields = ["title", "description", "archived", "archived_at"]


class CourseCopySerializer(serializers.Serializer[None]):
    title = Text(max_length=200)
    shift_days = serializers.IntegerField(
        default=0, min_value=-3660, max_value=3660, help_text="Moves every release time and due date."
    )


class GroupSerializer(serializers.ModelSerializer[Group]):
    name = Text(max_length=100)

    class Meta:
        model = Group
        fields = ["id", "name", "created_at"]


@extend_schema(tags=["courses"])
class CourseList(Endpoint):
    serializer_class = CourseSerializer

    @extend_schema(operation_id="list_courses", responses=CourseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The courses that the key's member is in. For an admin, all of them."""
        return self.page_of(courses_of(self.member), CourseSerializer)

    @extend_schema(operation_id="create_course", responses={201: CourseSerializer})
    def post(self, request: Request) -> Response:
        course = courses.create_course(**self.validated(CourseSerializer), by=self.member)
        return Response(CourseSerializer(course).data, status=201)


@extend_schema(tags=["courses"])
class CourseDetail(Endpoint):
    serializer_class = CourseSerializer

    @extend_schema(operation_id="get_course")
    def get(self, request: Request, course_id: UUID) -> Response:
        return Response(CourseSerializer(seat_in(self.member, course_id).course).data)

    @extend_schema(operation_id="update_course", request=CourseChangeSerializer)
    def patch(self, request: Request, course_id: UUID) -> Response:
        seat = instructor_seat_in(self.member, course_id)
        course = courses.update_course(seat, **self.validated(CourseChangeSerializer, partial=True))
        return Response(CourseSerializer(course).data)

    @extend_schema(operation_id="delete_course")
    def delete(self, request: Request, course_id: UUID) -> Response:
        """Also deletes its documents, enrolments and conversations."""
        courses.delete_course(instructor_seat_in(self.member, course_id))
        return Response(status=204)


@extend_schema(tags=["courses"])
class CourseCopies(Endpoint):
    @extend_schema(operation_id="copy_course", request=CourseCopySerializer, responses={201: CourseSerializer})
    def post(self, request: Request, course_id: UUID) -> Response:
        """Copies documents, groups and settings, but no people. Each document is searchable once its job is ready."""
        seat = instructor_seat_in(self.member, course_id)
        course = courses.copy_course(seat, **self.validated(CourseCopySerializer))
        return Response(CourseSerializer(course).data, status=201)


@extend_schema(tags=["groups"])
class GroupList(Endpoint):
    serializer_class = GroupSerializer

    @extend_schema(operation_id="list_groups", responses=GroupSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        return self.page_of(staff_seat_in(self.member, course_id).course.groups.all(), GroupSerializer)

    @extend_schema(operation_id="create_group", responses={201: GroupSerializer})
    def post(self, request: Request, course_id: UUID) -> Response:
        seat = instructor_seat_in(self.member, course_id)
        return Response(GroupSerializer(groups.create_group(seat, **self.validated(GroupSerializer))).data, status=201)


@extend_schema(tags=["groups"])
class GroupDetail(Endpoint):
    serializer_class = GroupSerializer

    @extend_schema(operation_id="rename_group")
    def patch(self, request: Request, course_id: UUID, group_id: UUID) -> Response:
        seat = instructor_seat_in(self.member, course_id)
        group = group_in(seat, group_id)
        name = self.validated(GroupSerializer, partial=True).get("name", group.name)
        return Response(GroupSerializer(groups.rename_group(seat, group, name)).data)

    @extend_schema(operation_id="delete_group")
    def delete(self, request: Request, course_id: UUID, group_id: UUID) -> Response:
        """A document that only this group could read becomes staff-only."""
        seat = instructor_seat_in(self.member, course_id)
        groups.delete_group(seat, group_in(seat, group_id))
        return Response(status=204)
