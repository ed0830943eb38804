"""Which reader serves which file, and the refusals that need no more than a name, a size or the first bytes."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.translation import _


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
    "pdf": _("a PDF. Rename it to end in .pdf"),
    "zip": _("a ZIP archive or an Office file. Give it its real ending (.zip, .docx, .pptx or .xlsx)"),
    "gzip": _("a compressed archive. Unpack it"),
    "ole": _("an old or password-protected Office file. Save it as .docx, .pptx or .xlsx with no password"),
    "rtf": _("an RTF document. Rename it to end in .rtf"),
    "image": _("a picture. Give it its real ending (such as .png or .jpg)"),
}

_FORMATS = {
    ".pdf": Format("PDF", "pdf.reader:read", "pdf"),
    ".docx .docm .dotx": Format(_("Word document"), "word:read", "zip"),
    ".pptx .ppsx .pptm": Format(_("PowerPoint presentation"), "powerpoint:read", "zip"),
    ".xlsx .xlsm": Format(_("Excel workbook"), "sheets:read_workbook", "zip"),
    ".csv .tsv": Format(_("CSV file"), "sheets:read_csv"),
    ".odt .odp .ods": Format(_("OpenDocument file"), "opendocument:read", "zip"),
    ".rtf": Format(_("RTF document"), "pandoc:read_rtf", "rtf"),
    ".epub": Format(_("EPUB book"), "epub:read", "zip"),
    ".tex .latex": Format(_("LaTeX file"), "latex:read"),
    ".rst .org": Format(_("text file"), "pandoc:read_markup"),
    ".md .markdown .rmd .qmd .mdx": Format(_("Markdown file"), "markdown:read"),
    ".html .htm .xhtml": Format(_("web page"), "html:read"),
    ".ipynb": Format(_("Jupyter notebook"), "notebook:read"),
    ".srt .vtt": Format(_("caption file"), "captions:read"),
    ".txt .text": Format(_("text file"), "text:read_prose"),
    ".py .r .jl .m .java .kt .scala .c .h .cpp .cc .hpp .cs .go .rs .swift .js .jsx .ts .tsx .css .php .rb .pl .lua "
    ".sh .ps1 .sql .hs .ml .lisp .scm .rkt .clj .f90 .asm .s .v .vhd .sas .do .json .yaml .yml .toml .xml .bib": Format(
        _("source file"), "text:read_code"
    ),
    ".png .jpg .jpeg .tif .tiff .webp .bmp .gif": Format(_("picture"), "ocr:read_picture", "image"),
}
FORMATS = {suffix: format for suffixes, format in _FORMATS.items() for suffix in suffixes.split()}
ARCHIVE_SUFFIXES = frozenset({".zip", ".imscc", ".mbz"})
ACCEPTED_SUFFIXES = frozenset(FORMATS) | ARCHIVE_SUFFIXES

_REMEDIES = {
    ".doc .dot": _("This is the old Word format. Open it and save it as .docx."),
    ".ppt .pps": _("This is the old PowerPoint format. Open it and save it as .pptx."),
    ".xls": _("This is the old Excel format. Open it and save it as .xlsx."),
    ".pages .key .numbers": _("Apple's own formats cannot be read. Export it as PDF, Word, PowerPoint or Excel."),
    ".gdoc .gslides .gsheet": _("This is only a link to Google Drive. Download the document as PDF and upload that."),
    ".heic .heif": _("HEIC photos cannot be read. Export it as JPEG."),
    ".mp4 .mov .mkv .webm .avi .mp3 .m4a .wav": _("Recordings cannot be read. Upload its captions (.srt or .vtt)."),
    ".rar .7z .tar .gz .tgz": _("This kind of archive cannot be opened. Pack the files as a .zip."),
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
        cause = (
            _("Files ending in %s are not supported.") % suffix[:12]
            if suffix
            else _("The name has no ending like .pdf.")
        )
        raise UnreadableDocument(REMEDIES.get(suffix, _("%s Save it as PDF, Word, Markdown or text.") % cause))
    if size == 0:
        raise UnreadableDocument(_("The file is empty. Check that it was saved or downloaded completely."))
    is_text = suffix in FORMATS and FORMATS[suffix].container == "text"
    most = limits.TEXT_FILE_BYTES if is_text else limits.FILE_BYTES
    if size > most:
        raise UnreadableDocument(
            _("The file is over the limit of %s MB. Split it into smaller files.") % (most // limits.MB)
        )


def check_content(path: Path, suffix: str) -> None:
    """Refuse a file whose first bytes belong to another format than its name claims."""
    with path.open("rb") as file:
        head = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
    expected = FORMATS[suffix]
    found = next((kind for kind, starts in SIGNATURES.items() if head.startswith(starts)), None)
    if found and found != expected.container:
        message = _("The name ends in %(suffix)s, but this is %(kind)s and upload it again.")
        raise UnreadableDocument(message % {"suffix": suffix, "kind": REAL_KINDS[found]})
    # A PDF's signature may follow other bytes, and Pillow knows more pictures than SIGNATURES does.
    if not found and expected.container not in ("text", "image") and b"%PDF-" not in head:
        is_page = head.lower().startswith((b"<!doctype html", b"<html"))
        cause = _("it is a web page, perhaps a sign-in page") if is_page else _("it is damaged or has the wrong ending")
        message = _("This is no %(format)s: %(cause)s. Download or export it again.")
        raise UnreadableDocument(message % {"format": expected.label, "cause": cause})


def damaged(label: str) -> UnreadableDocument:
    return UnreadableDocument(
        _("This %s is damaged or incomplete. Save or export it again, then upload the copy.") % label
    )
