from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404
from django.utils.translation import gettext as _

from retrieval import versions
from retrieval.models import Document
from tutor.courses.access import Seat
from tutor.site import csp


def original_file(seat: Seat, document: Document) -> FileResponse:
    """Always a download of no particular type, so that no browser runs what an upload holds."""
    # Staff can also fetch a first upload that has failed.
    unread = seat.is_staff and not document.version_id
    version = (versions.without_text(document.id) if unread else document.version_row()).exclude(file="").first()
    if not version:
        raise Http404
    if version.has_hidden_parts and not seat.is_staff:
        raise PermissionDenied(_("Only the course's staff can download this file. You can read its text here."))
    return FileResponse(
        version.file.open("rb"),
        as_attachment=True,
        filename=version.file_name.rpartition("/")[2],
        content_type="application/octet-stream",
        headers={csp.HEADER: "sandbox; default-src 'none'", "Cache-Control": "private, no-store"},
    )
