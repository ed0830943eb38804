from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from retrieval.models import Document
from tutor.courses.access import instructor_seat_in
from tutor.insights import reports
from tutor.practice.mastery import Mastery
from tutor.site.rest import Endpoint


class InsightsPeriodSerializer(serializers.Serializer[None]):
    days = serializers.IntegerField(min_value=1, max_value=366, default=30, help_text="Up to and including today.")


class ActivitySerializer(serializers.Serializer[reports.Day]):
    day = serializers.DateField(help_text="In the organization's time zone.")
    answered = serializers.IntegerField()
    quoted = serializers.IntegerField()
    refused = serializers.IntegerField()


class AskedTopicSerializer(serializers.Serializer[reports.AskedTopic]):
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    heading = serializers.CharField()
    count = serializers.IntegerField(help_text="Questions whose answer cited this section first.")


class CitedPassageSerializer(serializers.Serializer[reports.CitedPassage]):
    document_id = serializers.UUIDField()
    title = serializers.CharField()
    page = serializers.IntegerField(allow_null=True)
    quote = serializers.CharField()
    count = serializers.IntegerField()


class TopicOfClassSerializer(serializers.Serializer[Mastery]):
    topic = serializers.CharField()
    document_id = serializers.UUIDField()
    learners = serializers.IntegerField()
    tried = serializers.IntegerField(help_text="Items that were answered unaided, once for each learner.")
    known = serializers.IntegerField(help_text="Those whose latest such answer was right.")


class InsightsSerializer(serializers.Serializer[reports.Insights]):
    questions = serializers.IntegerField(help_text="In the period.")
    refused = serializers.IntegerField(help_text="In the period.")
    learners = serializers.IntegerField()
    active_learners = serializers.IntegerField(help_text="Those who asked something in the period.")
    activity = ActivitySerializer(many=True)
    topics = AskedTopicSerializer(many=True, help_text="The ten most asked about in the period.")
    passages = CitedPassageSerializer(many=True, help_text="The ten most cited ever.")
    mastery = TopicOfClassSerializer(many=True, help_text="Topics that three or more have tried, weakest first.")


class UncitedDocumentSerializer(serializers.Serializer[Document]):
    id = serializers.UUIDField()
    doc_id = serializers.CharField()
    title = serializers.CharField()
    created_at = serializers.DateTimeField()


@extend_schema(tags=["insights"])
class CourseInsights(Endpoint):
    @extend_schema(operation_id="get_insights", parameters=[InsightsPeriodSerializer], responses=InsightsSerializer)
    def get(self, request: Request, course_id: UUID) -> Response:
        seat = instructor_seat_in(self.member, course_id)
        return Response(InsightsSerializer(reports.insights_of(seat, **self.filters(InsightsPeriodSerializer))).data)


@extend_schema(tags=["insights"])
class NeverCited(Endpoint):
    @extend_schema(operation_id="list_never_cited_documents", responses=UncitedDocumentSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """Documents that learners can read, and that no answer to a learner has cited."""
        return self.page_of(reports.never_cited(instructor_seat_in(self.member, course_id)), UncitedDocumentSerializer)
