"""Notes to practise on, and a learner who does so over REST."""

import re

from tests.documents import add_document
from tests.fakes.anthropic import Reply
from tutor.practice.models import Step, digest

CELLS = """# Cells

## Organelles

The organelles that release energy from sugar for the cell are called mitochondria. A ribosome is a small particle that
builds proteins from amino acids. Each ribosome has two parts.

## Transport

The movement of water across a membrane towards the saltier side is called osmosis. Osmotic pressure is the push that
would be needed to stop water from crossing. Osmotic pressure rises with the amount of salt.
"""
ENERGY = {
    "sentence": 1,
    "question": "Which organelles release energy from sugar?",
    "answer": "Mitochondria",
    "wrong_options": ["Ribosomes", "Vacuoles", "Nuclei"],
}
WATER = {"sentence": 3, "question": "Which way does water move in osmosis?", "answer": "To the saltier side"}
WATER["wrong_options"] = []


def add_cells(school, **details):
    return add_document(school, "cells.md", CELLS, doc_id="cells", **details)


def writes(*questions):
    return Reply.json({"questions": list(questions)})


def agrees(*questions):
    """The checking call, finding the intended answer to each."""
    places = [sorted([each["answer"], *each["wrong_options"]], key=digest).index(each["answer"]) for each in questions]
    return Reply.json({"solutions": [{"question": n, "right_candidates": [at + 1]} for n, at in enumerate(places, 1)]})


class Practiser:
    def __init__(self, school, member=None):
        self.api, self.round = school.api(member or school.learner), None
        self.address = f"/api/v1/courses/{school.course.id}/practice"

    def post(self, **body):
        return self.api.post(f"{self.address}/rounds", body)

    def start(self, mode="quiz", **body):
        response = self.post(mode=mode, **(body or {"doc_id": "cells"}))
        assert response.status_code == 201, response.content
        self.round = response.json()
        return self.round["steps"]

    def reload(self):
        return self.api.get(f"{self.address}/rounds/{self.round['id']}").json()

    def send(self, step, **body):
        return self.api.post(f"{self.address}/rounds/{self.round['id']}/steps/{step['position']}", body)

    def act(self, step, **body):
        response = self.send(step, **body)
        assert response.status_code == 200, response.content
        return response.json()

    def answer(self, step, *, right=True):
        key = Step.objects.get(round_id=self.round["id"], position=step["position"]).item.answer
        if not step["options"]:
            return self.act(step, text=key if right else "no idea")
        return self.act(step, option=next(each["id"] for each in step["options"] if (each["text"] == key) == right))

    def record(self):
        return self.api.get(self.address).json()


def about(steps, words):
    return next(step for step in steps if re.search(words, step["prompt"]))
