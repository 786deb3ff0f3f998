"""Bytes as people's editors save them, to text."""

import codecs

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes) -> str | None:
    """The text, with LF line ends and no byte order mark. None for a binary file."""
    encoding = next((name for mark, name in MARKS if data.startswith(mark)), None) or _unmarked_utf16(data[:512])
    try:
        text = data.decode(encoding, "replace") if encoding else data.decode()
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    return None if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


def _unmarked_utf16(head: bytes) -> str | None:
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high and high.count(0) > 0.9 * len(high) and 0 not in low:
            return encoding
    return None
