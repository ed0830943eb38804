from typing import Any

from rest_framework import serializers

from accounts.models import Member, Role
from tutor.courses.models import CourseRole, Enrolment
from tutor.people.members import RANKS
from tutor.people.models import Invitation, JoinLink, Removal
from tutor.people.outcomes import Result
from tutor.site.fields import Text

ROLES = [role.value for role in RANKS]
LINK_HELP = "For you to pass on. Null where mail is on, where none is needed, and in a replay."


class MemberSerializer(serializers.ModelSerializer[Member]):
    class Meta:
        model = Member
        fields = read_only_fields = [
            "id",
            "email",
            "email_confirmed",
            "name",
            "role",
            "is_active",
            "last_login",
            "created_at",
        ]


class MemberWithLinkSerializer(MemberSerializer):
    link = serializers.SerializerMethodField(help_text=LINK_HELP)

    class Meta(MemberSerializer.Meta):
        fields = [*MemberSerializer.Meta.fields, "link"]

    def get_link(self, member: Member) -> str | None:
        return self.context["link"]


class SearchSerializer(serializers.Serializer[Any]):
    q = Text(required=False, allow_blank=True, max_length=200, help_text="Part of a name or an address.")


class MemberSearchSerializer(SearchSerializer):
    role = serializers.ChoiceField(ROLES, required=False)
    removed = serializers.BooleanField(required=False)


class OwnNameSerializer(serializers.Serializer[Any]):
    name = Text(required=False, allow_blank=True, max_length=200)


class MemberChangeSerializer(OwnNameSerializer):
    role = serializers.ChoiceField(ROLES, required=False)


class NewMemberSerializer(OwnNameSerializer):
    email = serializers.EmailField(max_length=254)
    role = serializers.ChoiceField(ROLES, default=Role.LEARNER.value)


class ResetSerializer(serializers.Serializer[Any]):
    everything = serializers.BooleanField(
        default=False, help_text="Also end the member's password, sessions, keys and second factor, at once."
    )


class RosterSerializer(serializers.Serializer[Any]):
    addresses = serializers.CharField(
        required=False, trim_whitespace=False, help_text="One address, a list, or CSV text."
    )
    file = serializers.FileField(required=False, help_text="A CSV roster, in place of `addresses`.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("addresses" in attrs) == ("file" in attrs):
            raise serializers.ValidationError("Send either addresses or a file.")
        return {"role": attrs["role"], "source": attrs.get("addresses") or attrs["file"]}


class MemberRosterSerializer(RosterSerializer):
    role = serializers.ChoiceField(ROLES, default=Role.LEARNER.value)


class CourseRosterSerializer(RosterSerializer):
    role = serializers.ChoiceField(CourseRole.values, default=CourseRole.LEARNER.value)


class OutcomeSerializer(serializers.Serializer[Any]):
    email = serializers.CharField()
    result = serializers.ChoiceField(Result.values)
    member_id = serializers.UUIDField(source="member.id", allow_null=True)
    link = serializers.CharField(allow_null=True, help_text=LINK_HELP)


class OutcomesSerializer(serializers.Serializer[Any]):
    results = OutcomeSerializer(many=True)
    skipped = serializers.ListField(child=serializers.CharField(), help_text="The lines that were not used, and why.")


class EnrolledMemberSerializer(serializers.ModelSerializer[Member]):
    class Meta:
        model = Member
        fields = read_only_fields = ["id", "email", "email_confirmed", "name"]


class EnrolmentSerializer(serializers.ModelSerializer[Enrolment]):
    member = EnrolledMemberSerializer(read_only=True)
    group_ids = serializers.PrimaryKeyRelatedField(source="groups", many=True, read_only=True)  # type: ignore[var-annotated]

    class Meta:
        model = Enrolment
        fields = ["id", "member", "role", "group_ids", "created_at"]
        read_only_fields = ["role"]


class EnrolmentChangeSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(CourseRole.values, required=False)
    group_ids = serializers.ListField(child=serializers.UUIDField(), required=False, max_length=1000)


class NewEnrolmentSerializer(EnrolmentChangeSerializer):
    member_id = serializers.UUIDField()


class RemovalSerializer(serializers.ModelSerializer[Removal]):
    member = EnrolledMemberSerializer(read_only=True)

    class Meta:
        model = Removal
        fields = read_only_fields = ["id", "member", "role", "group_ids", "created_at"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = read_only_fields = ["id", "email", "name", "role", "group_ids", "created_at", "expires_at"]


class JoinLinkSerializer(serializers.ModelSerializer[JoinLink]):
    url = serializers.CharField(read_only=True, allow_null=True, help_text="Null in a replay.")

    class Meta:
        model = JoinLink
        fields = ["url", "created_at", "expires_at"]
        extra_kwargs = {"expires_at": {"default": None}}
