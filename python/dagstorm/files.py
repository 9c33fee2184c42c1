"""Writing a file whole or not at all, and reading one that may be compressed."""

import errno
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from dagstorm.errors import DataError

FilePath = str | os.PathLike[str]
UNPACKERS = {
    ".gz": "gzip:open",
    ".bz2": "bz2:open",
    ".xz": "lzma:open",
    ".zst": "pyarrow:input_stream",
    ".lz4": "pyarrow:input_stream",
}


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Replaces the file in one step, so that a failure leaves what was there. Text becomes UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    given = Path(path).expanduser()
    if given.exists() and not given.is_file():
        # A pipe or a device must be written to, not replaced.
        given.write_bytes(data)
        return
    target = given.resolve()
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def read_bytes(path: FilePath, check: Callable[[int], None] = lambda size: None) -> bytearray:
    """Of a file or a pipe, decompressed as its name says. `check` is told the size as it grows."""
    import lzma
    import pkgutil
    import zlib

    file, data = Path(path).expanduser(), bytearray()
    opener = pkgutil.resolve_name(UNPACKERS.get(file.suffix.lower(), "io:FileIO"))
    with opener(file) as stream:
        try:
            while piece := stream.read(1 << 22):
                data += piece
                check(len(data))
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise DataError(f"{file} is not a whole {file.suffix} file: {error}") from None
    return data


def read_text(path: FilePath) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from None
