import json

import pytest

from autodev.detect.ecosystems.c import detect


@pytest.fixture
def needs(project):
    """The required needs, each with its platform if it has only one, and without the compiler."""

    def read(files, required=True):
        found = (need for need in detect(project({"main.c": "", **files})) if need.name != "cc")
        return {
            f"{n.naming}:{n.name}" + (f"@{n.platform}" if n.platform else "") for n in found if n.required == required
        }

    return read


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("find_package(ZLIB REQUIRED)\nfind_package(CURL)\nfind_package(Threads REQUIRED)", {"pc:zlib"}),
        (
            'option(A "" OFF)\nif(A)\nfind_package(fmt REQUIRED)\nelse()\nfind_package(PNG REQUIRED)\nendif()',
            {"pc:libpng"},
        ),
        (
            "if(WIN32)\nfind_package(A REQUIRED)\nelseif(UNIX AND NOT APPLE)\nfind_package(B REQUIRED)\nendif()",
            {"cmake:B@linux"},
        ),
        (
            "find_package(A)\nfind_package(B)\nif(NOT A_FOUND OR NOT B_FOUND)\nmessage(FATAL_ERROR no)\nendif()",
            {"cmake:A", "cmake:B"},
        ),
        ("find_package(A)\nif(A_FOUND)\ntarget_link_libraries(x A::A)\nendif()", set()),
        ("find_package(A)\nfind_package(B)\ntarget_link_libraries(x A::A ${B_LIBRARIES})", {"cmake:A", "cmake:B"}),
        (
            "pkg_check_modules(\n D REQUIRED IMPORTED_TARGET # pango\n cairo>=1.0 xkbcommon)",
            {"pc:cairo", "pc:xkbcommon"},
        ),
        ("set(V 6 CACHE STRING x)\nfind_package(Qt${V} CONFIG REQUIRED Svg)", {"cmake:Qt6Svg", "cmake:Qt6Core"}),
        ("find_package(Qt6 QUIET)\nif(NOT Qt6_FOUND)\nfind_package(Qt5 REQUIRED)\nendif()", {"cmake:Qt6Core"}),
        (
            "find_package(QT NAMES Qt6 Qt5)\nfind_package(Qt${QT_VERSION_MAJOR} REQUIRED Svg)",
            {"cmake:Qt6Svg", "cmake:Qt6Core"},
        ),
        (
            "macro(want)\nforeach(x ${ARGN})\nfind_package(${x} REQUIRED)\nendforeach()\nendmacro()\nwant(A B)",
            {"cmake:A", "cmake:B"},
        ),
        (
            "FetchContent_Declare(fmt GIT_REPOSITORY x)\nfind_package(fmt REQUIRED)\n"
            "target_link_libraries(x gtest z m)",
            {"pc:zlib"},
        ),
        ("target_link_libraries(x PRIVATE core sndfile)\nadd_library(core a.c)", {"lib:sndfile"}),
        ("find_package(GTest)\nif(OLD)\nfind_package(Catch2)\nendif()", {"cmake:GTest"}),
        ("find_package(X11 REQUIRED)\ntarget_link_libraries(x X11::Xi ${X11_Xft_LIB})", {"pc:x11", "pc:xi", "pc:xft"}),
        ("find_package(A)\nif(A_FOUND)\nset(OK 1)\nendif()\nif(NOT OK)\nmessage(FATAL_ERROR no)\nendif()", {"cmake:A"}),
        ("#[[\nfind_package(A REQUIRED)\n]]\nreturn()\nfind_package(B REQUIRED)", set()),
        ("function(f)\nf()\nf()\nendfunction()\nfind_package(A REQUIRED)\nf()", {"cmake:A"}),
    ],
)
def test_cmake(needs, code, expected):
    assert needs({"CMakeLists.txt": code}) == {"cmd:cmake", *expected}


def test_cmake_follows_subdirectories_presets_and_find_modules(needs):
    preset = {"name": "dev", "generator": "Ninja", "cacheVariables": {"GUI": "ON"}}
    files = {
        "CMakeLists.txt": 'option(GUI "" OFF)\nif(GUI)\nadd_subdirectory(gui)\nendif()',
        "CMakePresets.json": json.dumps({"configurePresets": [preset]}),
        "gui/CMakeLists.txt": "find_package(Sound REQUIRED)",
        "cmake/FindSound.cmake": "set(NAMES_OF portaudio)\nfind_library(SOUND NAMES ${NAMES_OF})",
        "unused/CMakeLists.txt": "find_package(A REQUIRED)",
    }
    assert needs(files) == {"cmd:cmake", "cmd:ninja", "lib:portaudio"}


def test_cmake_lists_what_an_option_would_need(needs):
    code = "if(A)\nfind_package(A REQUIRED)\nendif()\nif(WIN32)\nfind_package(B REQUIRED)\nendif()"
    assert needs({"CMakeLists.txt": code}, required=False) == {"cmake:A"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("dependency('gtk4', version: '>=4')\ndependency('a', required: false)\ndependency('threads')", {"pc:gtk4"}),
        ("dependency('a', required: get_option('on'))\ndependency('b', required: get_option('auto'))", {"pc:a"}),
        (
            "if get_option('off')\ndependency('a')\nelif host_machine.system() in ['linux']\ndependency('b')\nendif",
            {"pc:b@linux"},
        ),
        ("a = dependency('a', required: false)\nif not a.found()\nerror('no')\nendif", {"pc:a"}),
        ("ok = false\nif dependency('a', required: false).found()\nok = true\nendif\nassert(ok)", {"pc:a"}),
        ("foreach n : ['a', 'b']\nd += dependency('lib@0@'.format(n))\nendforeach", {"pc:liba", "pc:libb"}),
        ("cc = meson.get_compiler('c')\ncc.find_library('m')\ncc.find_library('magic')", {"lib:magic"}),
        (
            "i18n = import('i18n')\ng = import('gnome')\ng.post_install(update_desktop_database: true)",
            {"cmd:msgfmt", "pc:glib-2.0", "cmd:update-desktop-database"},
        ),
        ("project('a', 'vala')\nfind_program('sh')\nfind_program('sassc')", {"cmd:valac", "cmd:sassc"}),
        ("dependency('qt6', modules: ['Svg'])", {"cmake:Qt6Core", "cmake:Qt6Svg", "cmd:pkg-config"}),
    ],
)
def test_meson(needs, code, expected):
    options = """
        option('on', type: 'feature', value: 'enabled')
        option('auto', type: 'feature')
        option('off', type: 'boolean', value: false)
    """
    files = {"meson.build": "subdir('src')", "src/meson.build": code, "meson.options": options}
    assert needs(files) == {"cmd:meson", "cmd:ninja", *expected}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("LT_INIT\nAC_PROG_YACC\ndnl AC_PROG_LEX", {"cmd:libtoolize", "cmd:bison"}),
        ("AC_CHECK_LIB(m, sin)\nAC_CHECK_LIB([z], [inflate], [], [AC_MSG_ERROR([no, none])])", {"pc:zlib"}),
        ("AC_CHECK_LIB(a, f, [have=yes], [have=no])\nAC_SEARCH_LIBS(flock, bsd)", set()),
        (
            "AC_CHECK_LIB(a, f, ok=y, ok=n)\nif test $ok = n; then\nAC_CHECK_LIB(b, f, ok=y, ok=n)\nfi\n"
            "test $ok = y || AC_MSG_ERROR(no)",
            {"lib:a"},
        ),
        ('AC_ARG_ENABLE(a, [help])\nAS_IF([test "x$enable_a" = xyes], [AC_CHECK_LIB(a, f)])', set()),
        ('AC_ARG_WITH(a, [help], [], [with_a=yes])\nAS_IF([test "x$with_a" != xno], [AC_CHECK_LIB(a, f)])', {"lib:a"}),
        ('case "$host_os" in\n*mingw*) AC_CHECK_LIB(a, f);;\nlinux*) AC_CHECK_LIB(b, f);;\nesac', {"lib:b@linux"}),
        ("AC_DEFUN([WANT], [AC_CHECK_LIB([$1], f)])\nWANT([a])", {"lib:a"}),
        ("AC_CHECK_LIB(a, f, ok=y, ok=n)\nif [[ $ok = n ]]; then\nAC_MSG_ERROR(no)\nfi", {"lib:a"}),
        ("AC_CHECK_HEADERS([stdio.h sys/time.h odd.h], [], [AC_MSG_ERROR(no)])", {"h:odd.h"}),
        ("changequote(<<,>>)\nx=`sed <<[a]>>`\nchangequote([,])\nAC_CHECK_LIB(a, f)", {"lib:a"}),
        ('AC_CHECK_LIB(a, f, [ok=y], [:])\nAS_IF([test "$ok" != y], [AC_MSG_ERROR(no)])', {"lib:a"}),
        ("V=2\nPKG_CHECK_MODULES(A, [a >= $V b])", {"pc:a", "pc:b", "cmd:pkg-config", "cmd:automake"}),
    ],
)
def test_autoconf(needs, code, expected):
    assert needs({"configure.ac": code + "\n"}) == {"cmd:autoconf", *expected}


def test_make(needs):
    makefile = """
        PKGS = cairo pango
        UNAME := $(shell uname -s)
        LDLIBS = -lm -lz -lcore $(shell pkg-config --libs $(PKGS))
        ifeq ($(UNAME),Linux)
        LDLIBS += -lasound
        else ifeq ($(OS),Windows_NT)
        LDLIBS += -lother
        endif
        ifdef WITH_SSL
        LDLIBS += -lssl
        endif
        app: main.o libcore.a
        \t$(CC) -o $@ $^ $(LDLIBS) `sdl2-config --libs`
        \tls -la
    """
    assert needs({"Makefile": makefile}) == {
        "pc:cairo",
        "pc:pango",
        "pc:zlib",
        "pc:alsa@linux",
        "pc:sdl2",
        "cmd:pkg-config",
    }


def test_qmake(needs):
    pro = "QT += svg testlib\nwin32 {\nQT += sql\n} else {\nPKGCONFIG += a\n}\nlinux:LIBS += -lb"
    expected = {"cmake:Qt6Core", "cmake:Qt6Svg", "cmake:Qt6Test", "pc:a", "lib:b@linux"}
    assert needs({"app.pro": pro, "README.md": "Needs Qt 6."}) == expected


def test_includes_speak_when_there_is_no_build_file(needs):
    code = "#include <stdio.h>\n#include <zlib.h>\n#ifdef TLS\n#include <openssl/ssl.h>\n#endif"
    assert needs({"main.c": code}) == {"pc:zlib"}


@pytest.mark.parametrize(("readme", "tool"), [("./configure && make", "autoconf"), ("cmake -B build", "cmake")])
def test_the_instructions_choose_between_two_build_systems(needs, readme, tool):
    assert needs({"configure.ac": "AC_INIT", "CMakeLists.txt": "project(a)", "README.md": readme}) == {f"cmd:{tool}"}


def test_a_find_module_that_can_fetch_is_spared_the_download(needs):
    module = "find_library(A NAMES a)\nif(NOT A)\nFetchContent_Declare(a URL a.tar)\nendif()"
    assert needs({"CMakeLists.txt": "find_package(A REQUIRED)", "cmake/FindA.cmake": module}) == {"cmd:cmake", "lib:a"}


@pytest.mark.parametrize(("folder_name", "expected"), [("lib", set()), ("mingw", {"pc:zlib"})])
def test_a_header_that_the_project_carries_needs_no_library(needs, folder_name, expected):
    assert needs({"main.c": "#include <zlib.h>", f"{folder_name}/zlib.h": ""}) == expected
