"""Where autodev keeps things, and the one way it writes a file."""

import os
from pathlib import Path
from typing import Literal

from autodev.errors import InputError


def user_folder(kind: Literal["cache", "state", "config"]) -> Path:
    """`AUTODEV_<KIND>_DIR`, else the XDG variable on every platform, else the platform's own place."""
    if own := os.environ.get(f"AUTODEV_{kind.upper()}_DIR"):
        return Path(own)
    if base := os.environ.get(f"XDG_{kind.upper()}_HOME"):
        return Path(base) / "autodev"
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("autodev"))


def bundled(name: Literal["prompts", "projects"]) -> Path:
    """A folder that the wheel carries inside the package and a checkout keeps outside it."""
    package = Path(__file__).parent
    checkout = {"prompts": package.parent / "test/prompts", "projects": package.parent.parent / "projects"}
    return package / "bundled" / name if (package / "bundled").is_dir() else checkout[name]


def write_atomically(path: Path, content: str | bytes, mode: int = 0o666) -> None:
    """Readers see the old file or the new one, never a part. An existing file keeps its permissions."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                file.write(content.encode(errors="surrogateescape") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if path.is_file():
                temporary.chmod(path.stat().st_mode & 0o777)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. It was left as it was; check the free space and permissions."
        ) from error
