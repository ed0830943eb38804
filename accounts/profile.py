from accounts import audit
from accounts.models import Member
from accounts.roles import require_authority


def rename(member: Member, name: str, *, by: Member) -> None:
    if member != by:
        require_authority(by, over=member)
    if name != member.name:
        member.name = name
        member.save(update_fields=["name"])
        audit.record("member.renamed", by=by, target=member)
