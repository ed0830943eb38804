import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def stored_secret_key(folder: Path) -> str:
    """The installation's secret, generated on first use and readable by its user alone."""
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file into place lets processes that start together agree on one secret.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text().strip()  # As TUTOR_SECRET_KEY is, so that the key can move between the two.
