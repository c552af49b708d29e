"""Writing files so that a crash or a full disk never leaves half of one."""

import uuid
from collections.abc import Mapping
from pathlib import Path


def write_atomically(path: Path, content: bytes | str) -> None:
    write_together({path: content})


def write_together(files: Mapping[Path, bytes | str]) -> None:
    """Replace several files, or none if any cannot be written.

    The last one is missing while the others change, so a reader that starts there never mixes
    old files with new.
    """
    drafts = {path: path.with_name(f".{uuid.uuid4().hex}.part") for path in files}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content.encode(errors="replace") if isinstance(content, str) else content
            drafts[path].write_bytes(data)
        if len(files) > 1:
            path.unlink(missing_ok=True)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
