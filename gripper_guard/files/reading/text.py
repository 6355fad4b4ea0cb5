"""The one place where bytes on disk become text."""

from __future__ import annotations

import codecs
import os

from gripper_guard.errors import InputError
from gripper_guard.files.limits import MEGABYTE

FilePath = str | os.PathLike[str]

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_text(path: FilePath, max_bytes: int) -> str:
    """The file's text with "\\n" line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)  # not its stated size: a pipe or a device has none
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(str(path), f"cannot be read: {reason}") from error
    if len(data) > max_bytes:
        raise InputError(str(path), f"is larger than the limit of {max_bytes // MEGABYTE} MB")
    text = _decode(data)
    if text is None or "\0" in text:
        raise InputError(str(path), "is not a text file; save it as UTF-8")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str | None:
    for encoding in _encodings(data):
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    return None


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Our formats start with an ASCII character, whose zero byte gives unmarked UTF-16 away.
    if data[:1] == b"\0":
        return ("utf-16-be",)
    if data[1:2] == b"\0":
        return ("utf-16-le",)
    return ("utf-8", "cp1252")
