"""File names and titles, as people and their programs really write them."""

import hashlib
from pathlib import PurePosixPath

from retrieval.readers.characters import one_line

LONGEST = 255


def clean_name(name: str) -> str:
    name = one_line(name)
    suffix = PurePosixPath(name).suffix[:20]
    return name if len(name) <= LONGEST else name[: LONGEST - len(suffix)] + suffix


def title_from(name: str) -> str:
    return one_line(PurePosixPath(name).stem.replace("_", " ")) or name


def member_id(container: str, name: str) -> str:
    """The `doc_id` of a file in an archive or a folder."""
    doc_id = f"{one_line(container)}/{one_line(name)}"
    return doc_id if len(doc_id) <= LONGEST else f"{doc_id[:220]}-{hashlib.sha256(doc_id.encode()).hexdigest()[:32]}"
