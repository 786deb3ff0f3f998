import pytest

from autodev.detect.ecosystems import go
from support.detecting import found

MODULE = {"go.mod": "module a\n\ngo 1.24\n"}


def libraries(view):
    return {(need.name, need.platform) for need in go.detect(view) if need.required and need.kind == "library"}


def test_floors_keep_their_patch_level(project):
    view = project({"go.work": "go 1.25.3\nuse ./a", "a/go.mod": "module a\ngo 1.24\ntoolchain go1.26.1"})
    versions = {(need.evidence.weight.name, need.version.text) for need in go.detect(view)}
    assert versions == {("MANIFEST", ">=1.25.3"), ("MANIFEST", ">=1.24"), ("HINT", ">=1.26")}


def test_a_tools_module_does_not_make_a_go_project(project):
    assert "cmd:go" in found(project({"tools/go.mod": "go 1.24", "a.py": ""}), required=False)


def test_only_direct_modules_are_required(project):
    text = "require (\n\tgithub.com/davidbyttow/govips/v2 v2.1.0\n\tgithub.com/google/gousb v1.0.0 // indirect\n)"
    view = project({"go.mod": text})
    assert found(view).keys() == {"cmd:go", "feature:cgo", "pc:vips"}
    assert "pc:libusb-1.0" in found(view, required=False)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.go", "// #cgo pkg-config: --static flac ogg", {("flac", None), ("ogg", None)}),
        ("a.go", "/*\n#cgo linux,!android LDFLAGS: -lpcap\n*/", {("pcap", "linux")}),
        ("a.go", "// #cgo windows LDFLAGS: -lws2_32", set()),
        ("a.go", "// #cgo LDFLAGS: -L${SRCDIR}/lib -lown", set()),
        ("a_linux.go", "// #cgo pkg-config: alsa", {("alsa", "linux")}),
        ("a.go", "//go:build !android && !(darwin || js)\n// #cgo pkg-config: alsa", {("alsa", "linux")}),
        ("a.go", "//go:build darwin || linux && custom\n// #cgo pkg-config: x", {("x", "darwin")}),
        ("a.go", "//go:build custom\n// #cgo pkg-config: alsa", set()),
    ],
)
def test_cgo_lines(project, name, text, expected):
    assert libraries(project(MODULE | {name: f'{text}\nimport "C"\n'})) == expected


@pytest.mark.parametrize(("more", "required"), [({}, True), ({"b.go": "// Code generated. DO NOT EDIT."}, False)])
def test_a_generator_is_required_until_its_output_is_committed(project, more, required):
    assert "cmd:stringer" in found(project(MODULE | {"a.go": "//go:generate stringer -type=A\n"} | more), required)


@pytest.mark.parametrize(("more", "required"), [({}, True), ({"page_templ.go": ""}, False)])
def test_templates(project, more, required):
    assert "cmd:templ" in found(project(MODULE | {"page.templ": ""} | more), required)


@pytest.mark.parametrize(("source", "static"), [('package a\nimport "C"\n', True), ("package a", False)])
def test_static_linking_matters_only_with_cgo(project, source, static):
    files = MODULE | {"a.go": source, "build.sh": "go build -ldflags '-extldflags \"-static\"'"}
    assert ("feature:static-libc" in found(project(files))) == static


def test_the_import_decides_which_gtk_a_binding_needs(project):
    files = {
        "go.mod": "module a\nrequire github.com/diamondburned/gotk4/pkg v0.3.1\n",
        "main.go": 'package main\nimport "github.com/diamondburned/gotk4/pkg/gtk/v3"\n',
    }
    assert {name for name in found(project(files)) if name.startswith("pc:gtk")} == {"pc:gtk+-3.0"}
