from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member, Role
from tenants.context import enter
from tenants.locks import wait_for_turn
from tenants.models import Organization
from tutor.organizations.slugs import validate_slug


def provision(slug: str, name: str, owner_email: str) -> Organization:
    """Make an organization, its schema and its owner. It is one transaction: a failure or a kill leaves nothing."""
    owner_email = owner_email.strip()
    try:
        validate_email(owner_email)
    except ValidationError:
        raise ValidationError(_("“%s” is not an email address.") % owner_email) from None
    with enter(None), transaction.atomic():
        wait_for_turn("provisioning")  # No constraint can tell that two slugs look alike.
        validate_slug(slug)
        organization = Organization(slug=slug, name=name.strip())
        organization.clean_fields(exclude=["schema_name"])
        # Left to itself, django-tenants would answer a failure with queries that hide its cause.
        organization.auto_create_schema = False
        organization.save()
        organization.create_schema(verbosity=0)
        with enter(organization):
            owner = Member.objects.create(email=owner_email, email_confirmed=True, role=Role.OWNER)
            audit.record("organization.created", by=owner, target=organization)
    return organization
