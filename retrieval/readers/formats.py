"""Which reader serves which file, and the refusals that need no more than a name, a size or the first bytes."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits


@dataclass(frozen=True, slots=True)
class Format:
    label: str
    reader: str  # "module:function" in this package. Only the child process imports it.
    container: str = "text"  # A key of SIGNATURES, or "text".


SIGNATURES = {
    "pdf": (b"%PDF-",),
    "zip": (b"PK\x03\x04", b"PK\x05\x06"),
    "gzip": (b"\x1f\x8b",),
    "ole": (b"\xd0\xcf\x11\xe0",),
    "rtf": (b"{\\rtf",),
    "image": (b"\x89PNG", b"\xff\xd8\xff", b"II*\x00", b"MM\x00*", b"GIF87a", b"GIF89a"),
}
REAL_KINDS = {
    "pdf": "a PDF. Rename it to end in .pdf",
    "zip": "a ZIP archive or an Office file. Give it its real ending (.zip, .docx, .pptx or .xlsx)",
    "gzip": "a compressed archive. Unpack it",
    "ole": "an old or password-protected Office file. Save it as .docx, .pptx or .xlsx with no password",
    "rtf": "an RTF document. Rename it to end in .rtf",
    "image": "a picture. Give it its real ending (such as .png or .jpg)",
}

_FORMATS = {
    ".pdf": Format("PDF", "pdf.reader:read", "pdf"),
    ".docx .docm .dotx": Format("Word document", "word:read", "zip"),
    ".pptx .ppsx .pptm": Format("PowerPoint presentation", "powerpoint:read", "zip"),
    ".xlsx .xlsm": Format("Excel workbook", "sheets:read_workbook", "zip"),
    ".csv .tsv": Format("CSV file", "sheets:read_csv"),
    ".odt .odp .ods": Format("OpenDocument file", "opendocument:read", "zip"),
    ".rtf": Format("RTF document", "pandoc:read_rtf", "rtf"),
    ".epub": Format("EPUB book", "epub:read", "zip"),
    ".tex .latex": Format("LaTeX file", "latex:read"),
    ".rst .org": Format("text file", "pandoc:read_markup"),
    ".md .markdown .rmd .qmd .mdx": Format("Markdown file", "markdown:read"),
    ".html .htm .xhtml": Format("web page", "html:read"),
    ".ipynb": Format("Jupyter notebook", "notebook:read"),
    ".srt .vtt": Format("caption file", "captions:read"),
    ".txt .text": Format("text file", "text:read_prose"),
    ".py .r .jl .m .java .kt .scala .c .h .cpp .cc .hpp .cs .go .rs .swift .js .jsx .ts .tsx .css .php .rb .pl .lua "
    ".sh .ps1 .sql .hs .ml .lisp .scm .rkt .clj .f90 .asm .s .v .vhd .sas .do .json .yaml .yml .toml .xml .bib": Format(
        "source file", "text:read_code"
    ),
    ".png .jpg .jpeg .tif .tiff .webp .bmp .gif": Format("picture", "ocr:read_picture", "image"),
}
FORMATS = {suffix: format for suffixes, format in _FORMATS.items() for suffix in suffixes.split()}
ARCHIVE_SUFFIXES = frozenset({".zip", ".imscc", ".mbz"})
ACCEPTED_SUFFIXES = frozenset(FORMATS) | ARCHIVE_SUFFIXES

_REMEDIES = {
    ".doc .dot": "This is the old Word format. Open it and save it as .docx.",
    ".ppt .pps": "This is the old PowerPoint format. Open it and save it as .pptx.",
    ".xls": "This is the old Excel format. Open it and save it as .xlsx.",
    ".pages .key .numbers": "Apple's own formats cannot be read. Export it as PDF, Word, PowerPoint or Excel.",
    ".gdoc .gslides .gsheet": "This is only a link to Google Drive. Download the document as PDF and upload that.",
    ".heic .heif": "HEIC photos cannot be read. Export it as JPEG.",
    ".mp4 .mov .mkv .webm .avi .mp3 .m4a .wav": "Recordings cannot be read. Upload its captions (.srt or .vtt).",
    ".rar .7z .tar .gz .tgz": "This kind of archive cannot be opened. Pack the files as a .zip.",
}
REMEDIES = {suffix: remedy for suffixes, remedy in _REMEDIES.items() for suffix in suffixes.split()}


def suffix_of(name: str) -> str:
    return PurePosixPath(name.strip()).suffix.lower()


def is_archive(name: str) -> bool:
    return suffix_of(name) in ARCHIVE_SUFFIXES


def is_page_asset(name: str) -> bool:
    suffix = suffix_of(name)
    return suffix in (".css", ".js", ".svg") or (suffix in FORMATS and FORMATS[suffix].container == "image")


def check_upload(name: str, size: int) -> None:
    """Raise UnreadableDocument for a file that is of an unsupported type, empty or too big."""
    suffix = suffix_of(name)
    if suffix not in ACCEPTED_SUFFIXES:
        cause = f"Files ending in {suffix[:12]} are not supported." if suffix else "The name has no ending like .pdf."
        raise UnreadableDocument(REMEDIES.get(suffix, f"{cause} Save it as PDF, Word, Markdown or text."))
    if size == 0:
        raise UnreadableDocument("The file is empty. Check that it was saved or downloaded completely.")
    is_text = suffix in FORMATS and FORMATS[suffix].container == "text"
    most = limits.TEXT_FILE_BYTES if is_text else limits.FILE_BYTES
    if size > most:
        raise UnreadableDocument(f"The file is over the limit of {most // limits.MB} MB. Split it into smaller files.")


def check_content(path: Path, suffix: str) -> None:
    """Refuse a file whose first bytes belong to another format than its name claims."""
    with path.open("rb") as file:
        head = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    expected = FORMATS[suffix]
    found = next((kind for kind, starts in SIGNATURES.items() if head.startswith(starts)), None)
    if found and found != expected.container:
        raise UnreadableDocument(f"The name ends in {suffix}, but this is {REAL_KINDS[found]} and upload it again.")
    # A PDF's signature may follow other bytes, and Pillow knows more pictures than SIGNATURES does.
    if not found and expected.container not in ("text", "image") and b"%PDF-" not in head:
        is_page = head.lower().startswith((b"<!doctype html", b"<html"))
        cause = "it is a web page, perhaps a sign-in page" if is_page else "it is damaged or has the wrong ending"
        raise UnreadableDocument(f"This is no {expected.label}: {cause}. Download or export it again.")


def damaged(label: str) -> UnreadableDocument:
    return UnreadableDocument(f"This {label} is damaged or incomplete. Save or export it again, then upload the copy.")
