import pytest

from autodev.detect.sources import loaded_libraries


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a/ffi.py", "pango = ffi.dlopen('libpango-1.0.so.0')", [("pango-1.0", "python3", True)]),
        ("a/b.py", 'ctypes.util.find_library("usb-1.0")', [("usb-1.0", "python3", True)]),
        ("lib/a.rb", 'ffi_lib "sodium"', [("sodium", "ruby", True)]),
        ("a.py", "try:\n    x = CDLL('libfoo.so')\nexcept OSError:\n    x = None", [("foo", "python3", False)]),
        ("a.py", "CDLL('libcuda.so.1')", []),
        ("a.py", "name = 'libfoo.so'", []),
        ("tests/test_a.py", "CDLL('libfoo.so')", []),
    ],
)
def test_libraries_that_the_code_opens(project, path, text, expected):
    found = loaded_libraries.detect(project({path: text}))
    assert [(need.name, need.loaded_by, need.required) for need in found] == expected


def test_a_library_that_the_project_builds_is_no_need(project):
    assert list(loaded_libraries.detect(project({"a.py": "CDLL('libfoo.so')", "src/foo.c": ""}))) == []
