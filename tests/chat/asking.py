"""A small course, and ways to ask it things."""

import json

from tenants.metrics import client
from tests.documents import add_document

HANDBOOK = """# Pottery handbook

## Bisque firing

Bisque firing is the first firing, which turns dry clay into porous ceramic. It reaches 1000 degrees Celsius. Pots must
be bone dry before they go into the kiln.

## Glazing

Dip each pot in the glaze bucket for three seconds. Wipe the foot clean, or the pot will fuse to the shelf. The glaze
recipes are at https://studio.example/glazes for anyone to read.

## Wedging

Wedging pushes air out of the clay. Wedge each lump fifty times before throwing it on the wheel.
"""
SYLLABUS = """# Syllabus

## Exams

The final exam is on 14 December in Hall 12. Bring a pencil and your sketchbook.

## Late work

Late pieces lose ten percent of their marks for each day. Write to the studio manager on 555-201-7788 or at
manager@studio.example if you are ill.
"""


def stock(school, **syllabus):
    return add_document(school, "handbook.md", HANDBOOK), add_document(school, "syllabus.md", SYLLABUS, **syllabus)


def forget_traffic():
    """Earlier tests count as traffic of the whole server, which decides whether the rules are cached."""
    for key in client().scan_iter("*prefix:*"):
        client().delete(key)


class Asker:
    """`ask("When is the exam?")` over REST, and `ask.then("Where?")` in the same conversation."""

    def __init__(self, school, member=None):
        self.school, self.api, self.last = school, school.api(member or school.learner), None

    def post(self, query, headers=None, **body):
        body = {"course_id": str(self.school.course.id), "query": query, **body}
        return self.api.post("/api/v1/query", body, headers=headers)

    def __call__(self, query, **body):
        response = self.post(query, **body)
        assert response.status_code == 200, response.content
        self.last = response.json()
        return self.last

    def then(self, query, **body):
        return self(query, conversation_id=self.last["conversation_id"], **body)


def events(lines):
    """(name, data) for each server-sent event."""
    for line in lines:
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))


def page_of(school, answer, member=None):
    path = f"/courses/{school.course.id}/chats/{answer['conversation_id']}"
    return school.client(member or school.learner).get(path).text
