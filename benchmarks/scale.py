"""Search in one course of 10,000 documents and 1,000,000 passages, beside the textbook set.

    python -m benchmarks.scale SETS_FOLDER [--data FOLDER] [--documents N]

Embedding a million passages would take an hour, so the course is generated. Each document is a run of real passages
from the English sets. Each vector is that passage's own, mixed with those of two others, so they cluster by subject
and lie where real ones do. A tenth of the documents are for staff, and a tenth for one group.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import psutil

from benchmarks.scratch import course_of, organization_in

PASSAGES_EACH = 100
QUESTIONS = 100
FILTERED_TO_ONE_IN = (10, 15, 20, 1000)  # The middle two lie on either side of the change from a walk to a scan.
COLLECTION, GROUP = UUID(int=1), UUID(int=2)


def real_passages() -> tuple[list[tuple], list[np.ndarray], np.ndarray]:
    from retrieval.index import sql
    from retrieval.index.terms import terms

    rows = sql.run("""
        SELECT start, "end", page, paragraph, section, headings, table_header, context, text, labelled, wording,
            vector::real[]
        FROM index_passage JOIN index_embedding USING (id) ORDER BY id
    """)
    words = [np.array(terms(row[7] + row[8], "en"), np.int64) for row in rows]
    return [row[:-1] for row in rows], words, np.array([row[-1] for row in rows], np.float32)


def generate(documents: int) -> None:
    """Rows as indexing and compaction would leave them."""
    from django.db import transaction

    from retrieval.index import postings, sql
    from retrieval.index.compaction import BUNDLE_SEGMENTS
    from retrieval.index.generations import recipe
    from retrieval.index.models import POSITION_BITS, Generation
    from retrieval.index.segments import PASSAGE_COLUMNS
    from retrieval.models import Collection, Document, DocumentVersion

    rows, words, vectors = real_passages()
    random = np.random.default_rng(0)
    header = np.array([vectors.shape[1], 0], ">i2").tobytes()  # Of a halfvec in binary form.
    with transaction.atomic():
        collection = Collection.objects.create(id=COLLECTION)
        generation = Generation.objects.create(collection=collection, role="serving", **recipe(multilingual=False))
        for first in range(0, documents, BUNDLE_SEGMENTS):
            numbers = range(first, min(first + BUNDLE_SEGMENTS, documents))
            bundle = generation.bundles.create(segment_count=len(numbers))
            merged, passages, embeddings = defaultdict(list), [], []
            for number in numbers:
                chosen = random.integers(len(rows) - PASSAGES_EACH) + np.arange(PASSAGES_EACH)
                document = Document.objects.create(
                    collection=collection, doc_id=number, source=f"{number}.md", title="Notes",
                    staff_only=number % 10 == 1, groups=[GROUP] * (number % 10 == 2),
                )  # fmt: skip
                document.version = DocumentVersion.objects.create(document=document, size=1)
                document.save(update_fields=["version"])
                segment = generation.segments.create(
                    version=document.version, bundle=bundle, language="en", embedded=True,
                    passage_count=PASSAGES_EACH, term_count=sum(len(words[place]) for place in chosen),
                )  # fmt: skip
                mixed = vectors[chosen] + 0.5 * vectors[random.integers(len(rows), size=(2, PASSAGES_EACH))].sum(0)
                mixed = (mixed / np.linalg.norm(mixed, axis=1, keepdims=True)).astype(">f2")
                for id_, (place, vector) in enumerate(zip(chosen, mixed, strict=True), segment.id << POSITION_BITS):
                    passages.append((id_, segment.id, *rows[place]))
                    embeddings.append((id_, segment.id, generation.id, header + vector.tobytes()))
                for term, entries in postings.invert(segment.id, [words[place] for place in chosen]):
                    merged[term].append(entries)
            sql.copy("index_passage", PASSAGE_COLUMNS, passages)
            columns = {"id": "int8", "segment_id": "int8", "generation_id": "int8", "vector": "bytea"}
            sql.copy("index_embedding", columns, embeddings)
            postings.write_bundle(bundle, ((term, b"".join(merged[term])) for term in sorted(merged)))
    sql.run("VACUUM ANALYZE")


def measure(name: str, audience: Any, filters: Any, questions: list[str], *, checked: int) -> None:
    from retrieval.index import sql, vectors
    from retrieval.index.api import embed, search
    from retrieval.index.candidates import SEEDS
    from retrieval.index.scope import scope_of

    times = []
    for question in questions:
        started = time.perf_counter()
        search(audience, question, filters=filters)
        times.append(1000 * (time.perf_counter() - started))
    with sql.snapshot():
        scope = scope_of(audience, filters)
        shares = [
            len(vectors.nearest(scope, vector, SEEDS).keys() & vectors.nearest(scope, vector, SEEDS, exact=True))
            / SEEDS
            for vector in embed(audience, questions[:checked])[0]
        ]
    median, p95 = np.percentile(times, [50, 95])
    memory = psutil.Process().memory_info().rss / 1e6
    print(
        f"| {name} | {scope.passage_count:,} | {median:.0f} | {p95:.0f} | {np.mean(shares):.3f} | {memory:.0f} |",
        flush=True,
    )


def read_into_memory() -> None:
    """The system's file cache then holds the index, as on a server that is in use."""
    from retrieval.index import sql

    sql.run("""
        CREATE EXTENSION IF NOT EXISTS pg_prewarm SCHEMA public;
        SELECT pg_prewarm(oid, 'read') FROM pg_class WHERE relkind IN ('r', 'i', 't') AND relpages > 1000
    """)


def main(sets: Path, data: Path, documents: int, checked: int) -> None:
    with organization_in(data) as organization:
        from retrieval.audience import Audience
        from retrieval.index.api import Filters, warm_up
        from retrieval.index.graphs import build_graph_if_large
        from retrieval.index.models import Generation

        [textbook] = map(course_of, (sets / "textbook" / "docs").iterdir())
        if not Generation.objects.filter(collection_id=COLLECTION).exists():
            for name in ("articles", "followups", "stories"):
                for folder in (sets / name / "docs").iterdir():
                    course_of(folder)
            generate(documents)
        build_graph_if_large(Generation.objects.get(collection_id=COLLECTION))

        lines = map(json.loads, (sets / "textbook" / "questions.jsonl").read_text().splitlines())
        questions = [line["question"] for line in lines if line["kind"] == "answerable"][:QUESTIONS]
        learner = Audience(organization.id, COLLECTION)
        warm_up()
        read_into_memory()
        print("| Scope | Passages | Median ms | p95 ms | Share of an exact scan | Process MB |\n" + "|---" * 6 + "|")
        measure("Textbook", textbook, None, questions, checked=checked)
        measure("Large course, as a learner", learner, None, questions, checked=checked)
        for every in FILTERED_TO_ONE_IN:
            filters = Filters(doc_ids=tuple(map(str, range(0, documents, every))))
            measure(f"Filtered to {1 / every:.1%}", learner, filters, questions, checked=checked)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path)
    parser.add_argument("--data", type=Path, help="keep the generated course here, for another run")
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--checked", type=int, default=QUESTIONS, help="questions compared with an exact scan")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(arguments.sets, arguments.data or Path(scratch, "data"), arguments.documents, arguments.checked)
