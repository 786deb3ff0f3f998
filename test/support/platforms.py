"""Small projects for each platform and each tool that downloads its own program."""

import json

PLUGIN = "plugins { id 'com.android.application' version '8.2.0' }\n"
APPLIED = "apply plugin: 'com.android.application'\n"


def npm(test="vitest", **packages):
    names = {name.replace("__", "/").replace("AT_", "@"): version for name, version in packages.items()}
    return {"package.json": json.dumps({"scripts": {"test": test}, "devDependencies": names}), "a.js": ""}


def android(settings, plugin=PLUGIN, folder=""):
    return {f"{folder}settings.gradle": "", f"{folder}app/build.gradle": f"{plugin}android {{\n{settings}\n}}"}


def make(compiler, flags="-nostdlib"):
    return {"Makefile": f"CC = {compiler}\nall:\n\t$(CC) {flags} a.c -lnosys\n", "a.c": ""}


def cmake(*lines):
    return {"CMakeLists.txt": "\n".join(["project(a C CXX)", *lines]), "a.c": ""}


PROJECTS = {
    "electron": npm(electron="^40.1.0"),
    "browsers": npm("playwright test && cypress run", AT_playwright__test="1.60.0", cypress="14.5.4"),
    "only on nixos": npm(puppeteer="^22", prisma="^6.2.0", electron="28.0.0", chromedriver="^120"),
    "tailwind gem": {"Gemfile": "gem 'tailwindcss-rails'\n", "a.rb": ""},
    "phoenix": {
        "mix.exs": "",
        "config/config.exs": 'config :esbuild,\n  version: "0.25.4"\nconfig :tailwind,\n  version: "3.4.17"\n'
        'config :dart_sass,\n  version: "1.61.0"\n',
    },
    "pico": cmake("include(pico_sdk_import.cmake)", "pico_sdk_init()", "target_link_libraries(a pico_stdlib)"),
    "arm": make("arm-none-eabi-gcc"),
    "avr": make("avr-gcc", "-mmcu=atmega328p"),
    "risc-v": make("riscv64-unknown-elf-gcc"),
    "arduino": {"blink/blink.ino": ""},
    "platformio": {"platformio.ini": "[env:uno]\n", "src/main.ino": ""},
    "cuda": cmake("enable_language(CUDA)") | {"k.cu": ""},
    "cuda 13": {"Makefile": "all:\n\tnvcc k.cu -lcublas\n", "k.cu": "", "Dockerfile": "FROM nvidia/cuda:13.0.0-devel"},
    "torch": {"requirements.txt": "torch\n", "a.py": ""},
    "android": android("compileSdk 34"),
    "react native": {"package.json": '{"dependencies": {"react-native": "0.76.1"}}', "App.js": ""}
    | android("compileSdk rootProject.ext.compileSdkVersion", APPLIED, "android/")
    | {"android/build.gradle": 'ext {\n  compileSdkVersion = 35\n  ndkVersion = "27.1.12297006"\n}'},
    "flutter": {"pubspec.yaml": "dependencies:\n  flutter:\n    sdk: flutter\n", "lib/main.dart": ""}
    | android("compileSdk = flutter.compileSdkVersion\nndkVersion = flutter.ndkVersion", folder="android/"),
    "tauri": {"Cargo.toml": "[package]\nname = 'a'\n[dependencies]\ntauri = '2'\n", "src/main.rs": ""},
    "pygobject": {"requirements.txt": "PyGObject\n", "app.py": 'import gi\ngi.require_version("Gtk", "4.0")\n'},
    "qt 5": cmake("find_package(Qt5 REQUIRED COMPONENTS Widgets)"),
    "qml": cmake("find_package(Qt6 REQUIRED COMPONENTS Quick Svg)"),
    "conda": {"envs/gpu.yml": "name: a\ndependencies:\n  - python=3.12\n  - numpy\n", "train.py": "import numpy"},
}
