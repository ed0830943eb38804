"""Documents for tests, put through the real upload and job."""

import io
import zipfile

from django.core.files.base import ContentFile
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

from retrieval.models import Document
from tenants.context import enter
from tutor.courses.access import instructor_seat_in
from tutor.courses.documents import upload_document


def add_document(school, name, content, *, course=None, **details):
    """A ready document in the school's course. `details` are those of `upload_document`, such as visibility="staff"."""
    file = ContentFile(content.encode() if isinstance(content, str) else content, name=name)
    with enter(school.organization):
        seat = instructor_seat_in(school.owner, (course or school.course).id)
        job = upload_document(seat, file, **details)
        document = Document.objects.select_related("job", "version", "material").get(id=job.version.document_id)
    assert (document.job.status, document.job.error) == ("ready", None)
    return document


def make_pdf(pages):
    """One page for each string. A blank line parts paragraphs."""
    file = io.BytesIO()
    canvas = Canvas(file, invariant=True)
    for page in pages:
        text = canvas.beginText(72, 760)
        text.setFont("Helvetica", 11, leading=14)
        for line in page.split("\n"):
            for piece in simpleSplit(line, "Helvetica", 11, 450) or [""]:
                text.textLine(piece)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def make_zip(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
