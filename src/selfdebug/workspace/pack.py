"""The bytes of a snapshot, kept in one nameless temporary file instead of in memory."""

import os
import stat
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO, NamedTuple

from selfdebug.values.change import File

LINK_MODE = stat.S_IFLNK | 0o777


class Packed(NamedTuple):
    pack: IO[bytes]
    offset: int
    size: int
    mode: int
    mtime_ns: int

    def read(self) -> File:
        return File(os.pread(self.pack.fileno(), self.size, self.offset), self.mode)


def new_pack() -> IO[bytes]:
    return tempfile.TemporaryFile(prefix="selfdebug-")


def read_file(place: str, status: os.stat_result) -> File:
    """The file or the link itself, never what a link leads to."""
    if stat.S_ISLNK(status.st_mode):
        return File(os.fsencode(os.readlink(place)), LINK_MODE)
    descriptor = os.open(place, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        return File(b"".join(iter(lambda: os.read(descriptor, 1 << 16), b"")), status.st_mode)
    finally:
        os.close(descriptor)


def store(pack: IO[bytes], root: Path, paths: Iterable[str]) -> dict[str, Packed]:
    """Append files to the pack. One that has vanished or may not be read is left out."""
    index = {}
    offset = pack.tell()
    for path in paths:
        place = f"{root}/{path}"
        try:
            status = os.lstat(place)
            file = read_file(place, status)
        except OSError:
            continue
        index[path] = Packed(pack, offset, len(file.data), file.mode, status.st_mtime_ns)
        offset += pack.write(file.data)
    pack.flush()
    return index
