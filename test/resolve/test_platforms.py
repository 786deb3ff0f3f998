"""From a project's files to its shell, for platforms and downloaded programs."""

import subprocess

import pytest

from autodev.core.need import Evidence, from_specs
from autodev.core.notice import wording
from autodev.core.verdict import Lack
from autodev.detect import workflow
from autodev.detect.base import table
from autodev.detect.rules import Rule
from autodev.detect.run import detect
from autodev.flake import hook
from autodev.resolve.tables import features
from support.platforms import APPLIED, PROJECTS, android, cmake, make, npm
from support.resolving import plan_of


@pytest.fixture
def plan(project):
    def planned(files, consent=True, **settings):
        files = PROJECTS[files] if isinstance(files, str) else files
        return plan_of(*detect(project(files)), consent=consent, **settings)

    return planned


def listed(plan):
    return {package.attr for package in plan.shell.packages}


def variables_after(shell, folder, replaced, **given):
    """Runs the hook in bash, with some of the host's paths replaced."""
    script = "\n".join(hook.entries(shell)).replace("''${", "${")
    for path, other in replaced.items():
        script = script.replace(path, str(other))
    env = {"PATH": "/usr/bin:/bin", **given}
    done = subprocess.run(["bash", "-ec", f"{script}\nenv"], cwd=folder, env=env, capture_output=True, check=True)
    return dict(line.split("=", 1) for line in done.stdout.decode().splitlines())


def test_every_row_names_a_feature_and_a_note_that_exist():
    rules = [Rule(**row) for group in ("firmware", "ide", "project", "pygobject") for row in table("platforms")[group]]
    needs = [need for rule in rules for need in from_specs(rule.needs, Evidence("", 1, ""))]
    assert {need.name for need in needs if need.naming == "feature"} <= features().keys()
    assert {row["note"] for row in features().values() if "note" in row} <= wording("platforms").keys()


@pytest.mark.parametrize(
    ("files", "attr", "variable"),
    [
        ("electron", "electron_40", "ELECTRON_OVERRIDE_DIST_PATH"),
        (npm(electron="41.0.0"), "electron_41", "ELECTRON_OVERRIDE_DIST_PATH"),
        ("browsers", "cypress", "CYPRESS_RUN_BINARY"),
        ("browsers", "playwright-driver", "PLAYWRIGHT_BROWSERS_PATH"),
        (
            {"requirements.txt": "pytest-playwright\nplaywright==1.60.0\n"},
            "playwright-driver",
            "PLAYWRIGHT_BROWSERS_PATH",
        ),
        ("phoenix", "tailwindcss", "MIX_TAILWIND_PATH"),
    ],
)
def test_a_download_of_nixpkgs_own_release_is_replaced_everywhere(plan, files, attr, variable):
    made = plan(files)
    assert attr in listed(made)
    assert f"pkgs.{attr}" in made.shell.env[variable]


def test_prisma_s_engines_are_listed_only_for_their_own_release(plan):
    assert "prisma-engines_6" in listed(plan(npm(prisma="6.19.0")))
    other = plan(npm(prisma="6.2.0"))
    assert listed(other) == {"nodejs"}
    assert "prisma-engines_6" in other.shell.env["NIXOS_PRISMA_ENGINES"]


@pytest.mark.parametrize(
    "files", [npm("playwright test", AT_playwright__test="1.44.0"), npm(prisma="5.22.0"), npm(prisma="^4")]
)
def test_a_release_that_nixpkgs_cannot_serve_keeps_its_download_and_warns(plan, files):
    made = plan(files)
    assert (listed(made), made.shell.env, made.shell.hook, made.unmet) == ({"nodejs"}, {}, [], [])
    assert [each.code for each in made.warnings] == ["platforms.download-other"]


@pytest.mark.parametrize("nixos", [True, False])
def test_another_release_takes_the_download_s_place_only_on_nixos(plan, tmp_path, nixos):
    made = plan(npm(puppeteer="^22", electron="28.0.0"))
    assert (listed(made), made.unmet, made.shell.insecure) == ({"nodejs"}, [], [])
    assert set(made.shell.env) == {"NIXOS_CHROMIUM", "NIXOS_ELECTRON"}
    mark = tmp_path if nixos else tmp_path / "absent"
    after = variables_after(made.shell, tmp_path, {"/etc/NIXOS": mark}, NIXOS_CHROMIUM="/c", NIXOS_ELECTRON="/e")
    found = after.get("PUPPETEER_EXECUTABLE_PATH"), after.get("ELECTRON_OVERRIDE_DIST_PATH")
    assert found == (("/c/bin/chromium", "/e/bin") if nixos else (None, None))


def test_a_browser_that_the_user_asks_for_stays_listed(plan):
    assert "chromium" in listed(plan(npm(puppeteer="^22"), with_packages=("chromium",)))


@pytest.mark.parametrize(
    ("files", "word"),
    [(npm(puppeteer="^22"), "puppeteer"), ("electron", "electron"), ("torch", "cuda-driver"), ("cuda", "cudatoolkit")],
)
def test_what_is_left_out_takes_its_settings_along(plan, files, word):
    def settings(made):
        return {*made.shell.env, *made.shell.hook}

    made = plan(files, without_packages=(word,))
    assert settings(made) < settings(plan(files))
    assert not any(name in str(settings(made)) for name in ("NIXOS", "ELECTRON", "CUDA"))
    assert made.warnings == []


def test_the_gem_s_tailwind_follows_the_lock_file(plan):
    assert "tailwindcss_4" in plan("tailwind gem").shell.env["NIXOS_TAILWINDCSS"]
    locked = PROJECTS["tailwind gem"] | {"Gemfile.lock": "GEM\n  specs:\n    tailwindcss-ruby (3.4.17-x86_64-linux)\n"}
    assert plan(locked).shell.env["TAILWINDCSS_INSTALL_DIR"] == '"${pkgs.tailwindcss}/bin"'


def bare_metal(compiler):
    return {"Makefile": f"CC = {compiler}\na.elf: a.c\n\t$(CC) -nostdlib a.c\n", "a.c": ""}


TOOLCHAIN = {"cmake/arm.cmake": "set(PREFIX arm-none-eabi-)\nset(CMAKE_C_COMPILER ${PREFIX}gcc)"}


@pytest.mark.parametrize(
    ("files", "attr"),
    [
        ("arm", "gcc-arm-embedded"),
        ("avr", "pkgsCross.avr.buildPackages.gcc"),
        ("risc-v", "pkgsCross.riscv64-embedded.buildPackages.gcc"),
        ("pico", "picotool"),
        (bare_metal("i686-elf-gcc"), "pkgsCross.i686-embedded.buildPackages.gcc"),
        (bare_metal("x86_64-elf-gcc"), "pkgsCross.x86_64-embedded.buildPackages.gcc"),
        (bare_metal("aarch64-none-elf-gcc"), "pkgsCross.aarch64-embedded.buildPackages.gcc"),
        ("arduino", "arduino-cli"),
        ("platformio", "platformio"),
        (cmake("add_subdirectory(cmake/stm32cubemx)") | TOOLCHAIN, "gcc-arm-embedded"),
        (cmake() | TOOLCHAIN | {"flash.ld": ""}, "gcc-arm-embedded"),
        ({"a.ioc": "Mcu.Family=STM32F4\n", "Core/main.c": ""}, "gcc-arm-embedded"),
        ({"Cargo.toml": "", ".cargo/config.toml": '[build]\ntarget = "avr-none"'}, "pkgsCross.avr.buildPackages.gcc"),
    ],
)
def test_firmware_gets_its_tools_and_none_of_this_machine_s_libraries(plan, files, attr):
    made = plan(files)
    assert attr in listed(made)
    assert made.unmet == []
    assert "pkg-config" not in listed(made)


@pytest.mark.parametrize(
    "files",
    [
        cmake() | TOOLCHAIN,
        cmake() | TOOLCHAIN | {"ports/stm32/flash.ld": ""},
        cmake("if(ESP_PLATFORM)", "  include($ENV{IDF_PATH}/tools/cmake/project.cmake)", "endif()"),
        cmake() | {"library.properties": "architectures=*", "examples/a/a.ino": ""},
        cmake("option(GPU OFF)", "if(GPU)", "enable_language(CUDA)", "endif()") | {"k.cu": "", "b.c": "", "c.c": ""},
        cmake() | android("compileSdk 34", folder="android-project/") | {"android-project/AndroidManifest.xml": ""},
    ],
)
def test_a_portable_library_gets_nothing_for_its_ports(plan, files):
    made = plan(files)
    assert (listed(made), made.unmet) == ({"cmake"}, [])


def test_a_cross_compiler_answers_to_the_project_s_prefix_without_hardening(plan, tmp_path):
    shell = plan("risc-v").shell
    assert shell.hardening_disable == ["all"]
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/riscv64-none-elf-objcopy").touch()
    script = shell.bindings["riscv64Gcc"].partition("''\n")[2].rpartition("'';")[0].replace("''${", "${")
    subprocess.run(["bash", "-ec", script], env={"out": str(tmp_path), "PATH": "/usr/bin:/bin"}, check=True)
    assert (tmp_path / "bin/riscv64-unknown-elf-objcopy").exists()


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (cmake("include($ENV{IDF_PATH}/tools/cmake/project.cmake)"), "esp-idf"),
        (cmake("find_package(Zephyr REQUIRED HINTS $ENV{ZEPHYR_BASE})"), "zephyr-sdk"),
        (bare_metal("xtensa-lx106-elf-gcc"), "xtensa-lx106-elf-gcc"),
        (bare_metal("msp430-gcc"), "msp430-gcc"),
        (bare_metal("m68k-elf-gcc"), "m68k-elf-gcc"),
        ({"MDK/a.uvprojx": "<Project/>", "a.c": ""}, "keil"),
        ({"Cargo.toml": "", ".cargo/config.toml": '[build]\ntarget = "xtensa-esp32-none-elf"'}, "esp-rust"),
    ],
)
def test_an_sdk_that_nixpkgs_lacks_is_unmet_until_it_is_left_out(plan, files, name):
    assert [(each.name, each.lack) for each in plan(files).unmet] == [(name, Lack.NO_PACKAGE)]
    assert plan(files, without_packages=(name,)).unmet == []


@pytest.mark.parametrize(("name", "variable"), [("cuda", "CUDA_HOME"), ("android", "ANDROID_HOME")])
def test_an_unfree_sdk_needs_consent(plan, name, variable):
    assert variable in plan(name).shell.env
    refused = plan(name, consent=False)
    assert [each.lack for each in refused.unmet] == [Lack.CONSENT]
    assert (variable in refused.shell.env, refused.shell.unfree, refused.shell.hook) == (False, [], [])
    assert "licenseAccepted" not in str(refused.shell.bindings)


def test_only_the_driver_s_own_libraries_reach_the_loader_path(plan, tmp_path):
    host = tmp_path / "host"
    host.mkdir()
    for name in ("libcuda.so.1", "libnvidia-ml.so.1", "libc.so.6"):
        (host / name).touch()
    shell = plan("torch", consent=False).shell
    after = variables_after(shell, tmp_path, {"/run/opengl-driver/lib": host}, DEV_SHELL_ROOT=str(tmp_path))
    assert after["LD_LIBRARY_PATH"] == str(tmp_path / ".cuda-driver")
    assert {each.name for each in (tmp_path / ".cuda-driver").glob("lib*")} == {"libcuda.so.1", "libnvidia-ml.so.1"}


def composed(plan):
    return " ".join(plan.shell.bindings["android"].split())


CATALOG = {
    "gradle/libs.versions.toml": '[versions]\nagp = "8.9.1"\nandroid-compileSdk = "35"\n'
    '[plugins]\napp = { id = "com.android.application", version.ref = "agp" }'
}
OLD = {"build.gradle": "ext.agp = '7.4.2'\nclasspath \"com.android.tools.build:gradle:$agp\""}


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ("android", ['platformVersions = [ "34" ]', 'buildToolsVersions = [ "34.0.0" ]', "includeNDK = false"]),
        (android("compileSdk = libs.versions.android.compileSdk.get().toInt()", "") | CATALOG, ['"35"', '"35.0.0"']),
        (android("compileSdkVersion 33", APPLIED) | OLD, ['"33"', '[ "30.0.3" "33.0.0" ]']),
        (android("compileSdk { version = release(36) }"), ['platformVersions = [ "36" ]']),
        (android("compileSdk 34\nexternalNativeBuild { cmake { version '3.18.1' } }"), ['"25.1.8937393"', '"3.18.1"']),
        ("react native", ['platformVersions = [ "35" ]', '"27.1.12297006"', '"3.22.1"']),
        ("flutter", ['"36" ]', '"28.2.13676358"']),
    ],
)
def test_the_sdk_has_the_parts_that_the_build_names(plan, files, parts):
    made = plan(files)
    assert [part for part in parts if part not in composed(made)] == []
    assert (made.unmet, "JAVA_HOME" in made.shell.env) == ([], True)


def test_a_part_that_nixpkgs_lacks_is_unmet(plan):
    made = plan(android('compileSdk 34\nndkVersion "26.9.1234567"'))
    assert [(each.name, each.lack) for each in made.unmet] == [("android-sdk-ndk", Lack.VERSION)]
    assert '"27.0.12077973"' in composed(made)


def test_a_react_native_library_and_its_example_get_no_sdk(plan):
    library = android("compileSdk 34", "apply plugin: 'com.android.library'\n", "android/")
    example = {f"example/{path}": text for path, text in PROJECTS["react native"].items()}
    files = {"package.json": '{"devDependencies": {"react-native": "0.76.1"}}', "src/index.ts": ""}
    kotlin = {f"android/src/{name}.kt": "" for name in "ABC"}
    assert "androidsdk" not in listed(plan(files | library | example | kotlin))


def test_desktop_toolkits_find_their_plug_ins(plan):
    tauri, qml = plan("tauri").shell, plan("qml").shell
    assert "glib-networking" in tauri.env["GIO_EXTRA_MODULES"]
    assert any("GSETTINGS_SCHEMAS_PATH" in entry for entry in tauri.hook)
    assert "pkgs.qt6.qtsvg" in qml.env["QT_PLUGIN_PATH"]
    assert "pkgs.qt6.qtdeclarative" in qml.env["QML2_IMPORT_PATH"]


def test_pygobject_gets_the_toolkit_that_it_loads(plan):
    assert {"gtk4", "gobject-introspection"} <= listed(plan("pygobject"))


def test_qt_without_qml_gets_only_its_plug_ins(plan):
    assert list(plan("qt 5").shell.env) == ["QT_PLUGIN_PATH"]


ENVIRONMENT = "channels:\n  - conda-forge\ndependencies:\n  - numpy\n"


@pytest.mark.parametrize("path", ["environment.yml", "envs/gpu.yml", "conda_env.yaml", ".ci/environment-dev.yml"])
def test_a_conda_environment_is_created_from_the_top_wherever_its_file_lies(project, path):
    steps = workflow.find(project({path: ENVIRONMENT, "train.py": "import numpy"}))
    assert (steps[0].folder, steps[0].command) == ("", f"micromamba create --yes --prefix ./.conda --file {path}")


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"env.yml": ENVIRONMENT, "requirements.txt": "numpy"}, False),
        ({"env.yml": ENVIRONMENT, "requirements.txt": "numpy", "README.md": "conda env create -f env.yml"}, True),
        ({"env.yml": "name: a\ndependencies:\n  # first\n\n  - conda-forge::numpy\n"}, True),
        ({"env.yml": "name: a\ndependencies:\n" + "# " * 80 + "\n"}, False),
        ({"docs/environment.yml": ENVIRONMENT}, False),
        ({"env/Chart.yaml": "name: a\ndependencies:\n  - name: redis\n"}, False),
    ],
)
def test_conda_is_required_only_where_it_is_the_way_in(plan, files, wanted):
    assert ("micromamba" in listed(plan(files | {"a.py": ""}))) == wanted


LOCK = '[[package]]\nname = "{}"\nversion = "1"\nsource = "x"\nchecksum = "y"\ndependencies = [\n "a",\n "cc",\n]\n'


@pytest.mark.parametrize(
    ("files", "compiles"),
    [
        (cmake(), True),
        (make("gcc"), True),
        ({"meson.build": "project('a', 'c')", "a.c": ""}, True),
        ({"Cargo.toml": "[dependencies]\ntikv-jemallocator = '0.6'"}, True),
        ({"Cargo.toml": "[build-dependencies]\ncc = '1'"}, True),
        ({"Cargo.toml": "[dependencies]\na = '1'", "Cargo.lock": LOCK.format("blake3")}, True),
        ({"setup.py": "from setuptools import *\nsetup(ext_modules=[Extension('a', ['a.c'])])"}, True),
        (npm() | {"binding.gyp": "{}"}, True),
        ({"Gemfile": "", "a.rb": "", "ext/a/extconf.rb": "create_makefile"}, True),
        ({"Cargo.toml": "[dependencies]\nweb-sys = '1'", "Cargo.lock": LOCK.format("iana-time-zone-haiku")}, False),
        ({"requirements.txt": "python-magic"}, False),
        (npm(), False),
    ],
)
def test_fortify_is_off_wherever_c_is_compiled(plan, files, compiles):
    assert plan(files).shell.hardening_disable == ["fortify"] * compiles


@pytest.mark.parametrize(
    ("files", "attr"),
    [
        ({"a.cpp": "#include <SFML/Graphics.hpp>\nsf::Event event;\n"}, "sfml_2"),
        ({"a.cpp": "#include <SFML/Graphics.hpp>\nif (event->is<sf::Event::Closed>()) {}\n"}, "sfml"),
        ({"Makefile": "a:\n\tg++ a.cpp -lsfml-window\n", "a.cpp": "w(sf::VideoMode(800, 600));"}, "sfml_2"),
        (cmake("find_package(SFML 2.5 REQUIRED)"), "sfml_2"),
        (cmake("find_package(SFML 3 REQUIRED)"), "sfml"),
    ],
)
def test_sfml_is_of_the_version_that_the_code_is_written_for(plan, files, attr):
    assert {each for each in listed(plan(files)) if "sfml" in each} == {attr}
