"""File names and titles, as people and their programs really write them."""

from pathlib import PurePosixPath

from retrieval.readers.characters import one_line

LONGEST = 255


def clean_name(name: str) -> str:
    name = one_line(name)
    suffix = PurePosixPath(name).suffix[:20]
    return name if len(name) <= LONGEST else name[: LONGEST - len(suffix)] + suffix


def title_from(name: str) -> str:
    return one_line(PurePosixPath(name).stem.replace("_", " ")) or name
