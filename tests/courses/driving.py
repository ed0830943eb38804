"""Short names for the API calls that these tests make again and again."""

from django.core.files.uploadedfile import SimpleUploadedFile

KILN = "Bisque firing reaches cone 04, about 1060 degrees."
GLAZE = "Celadon glaze owes its green to iron oxide."


def send(api, course, name, content, /, **fields):
    file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
    return api.post("/api/v1/ingest/document", {"course_id": course.id, "file": file, **fields}, format="multipart")


def upload(api, course, name, content, **fields):
    reply = send(api, course, name, content, **fields)
    assert reply.status_code == 202, reply.content
    return reply.json()


def job_of(api, accepted):
    return api.get(f"/api/v1/ingest/jobs/{accepted['ingest_job_id']}").json()


def search(api, course, query, **fields):
    reply = api.post("/api/v1/search", {"course_id": course.id, "query": query, **fields})
    assert reply.status_code == 200, reply.content
    return reply.json()["results"]


def texts(api, course, query, **fields):
    return sorted(result["text"] for result in search(api, course, query, **fields))


def sources(api, course, query, **fields):
    return sorted({result["source"] for result in search(api, course, query, **fields)})


def address(course, doc_id):
    return f"/api/v1/courses/{course.id}/documents/{doc_id}"
