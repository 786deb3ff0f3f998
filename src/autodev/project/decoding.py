"""Bytes as people's editors save them, to text."""

import codecs

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, whole: bool = True) -> str | None:
    """The text, with LF line ends and no byte order mark. None for a binary file.

    Of the mere beginning of a file, the last line is left out, unless it is the only one.
    """
    encoding = next((name for mark, name in MARKS if data.startswith(mark)), None) or _unmarked_utf16(data[:512])
    try:
        text = data.decode(encoding, "replace") if encoding else codecs.utf_8_decode(data, "strict", whole)[0]
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        return None
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    # Joining files leaves marks inside, and DOS ended a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return text if whole else text[: text.rfind("\n") + 1] or text


def _unmarked_utf16(head: bytes) -> str | None:
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high and high.count(0) > 0.9 * len(high) and 0 not in low:
            return encoding
    return None
