import pytest

from autodev.detect.run import detect
from support.detecting import found


def beyond_ruby(view):
    return found(view).keys() - {"cmd:ruby", "cmd:bundle"}


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({"Gemfile": "ruby file: '.ruby-version'", ".ruby-version": "ruby-3.4.1\n"}, "3.4.1"),
        ({"Gemfile": "ruby '>= 3.2', '< 4', engine: 'ruby'"}, ">= 3.2, < 4"),
        ({"a.gemspec": "s.required_ruby_version = Gem::Requirement.new('~> 3.1')"}, "~> 3.1"),
        ({"Gemfile": "", "Gemfile.lock": "RUBY VERSION\n   ruby 3.3.5p100\n"}, ">=3.3"),
        ({"a.rb": ""}, None),
    ],
)
def test_versions(project, files, version):
    assert found(project(files))["cmd:ruby"] == version


@pytest.mark.parametrize(
    ("gemfile", "expected"),
    [
        ("gem 'rails'", {"pc:yaml-0.1"}),
        ("gem 'ruby-vips' # images", {"lib:vips"}),
        ("# gem 'ruby-vips'", set()),
        ("group :a, optional: true do\n  gem 'mysql2'\nend\ngem 'rmagick'", {"pc:MagickCore"}),
        ("gem 'sqlite3', force_ruby_platform: true", {"pc:sqlite3"}),
        ("gem 'mysql2', platforms: :jruby", set()),
        ("if ENV['DB']\n  gem 'mysql2'\nelse\n  gem 'sqlite3'\nend", {"pc:sqlite3"}),
    ],
)
def test_gems(project, gemfile, expected):
    assert beyond_ruby(project({"Gemfile": gemfile})) == expected


def test_the_lock_file_gives_indirect_and_compiled_gems(project):
    lock = "GEM\n  specs:\n    web (1.0)\n      ethon (>= 1)\n    ethon (1.0)\n    pg (1.6.0-x86_64-linux)\n"
    files = {"Gemfile": "gem 'web'\ngem 'pg'", "Gemfile.lock": lock, "config/database.yml": "adapter: postgresql"}
    assert beyond_ruby(project(files)) == {"lib:curl", "service:postgresql"}


def test_release_tools_do_not_make_a_ruby_project(project):
    assert "cmd:ruby" not in found(project({"Gemfile": "gem 'fastlane'", ".ruby-version": "3.3", "a.c": ""}))


def test_an_extension_s_fatal_checks(project):
    files = {"a.gemspec": "", "ext/a/extconf.rb": "abort 'no' unless have_library('ssh')\nhave_library('z')"}
    assert beyond_ruby(project(files)) == {"cmd:cc", "lib:ssh"}


@pytest.mark.parametrize(
    ("files", "exact"),
    [
        ({"Gemfile": 'ruby "3.3.5"'}, ["3.3.5"]),
        ({"Gemfile": "ruby('= 3.3')"}, ["3.3.0"]),
        ({"Gemfile": 'ruby file: ".ruby-version"', ".ruby-version": "ruby-3.4.1\n"}, ["3.4.1"]),
        ({"Gemfile": 'ruby file: ".tool-versions"', ".tool-versions": "nodejs 22.1.0\nruby 3.2.4\n"}, ["3.2.4"]),
        ({"Gemfile": "ruby File.read(File.join(__dir__, '.ruby-version')).strip", ".ruby-version": "3.2.4"}, ["3.2.4"]),
        ({"Gemfile": 'ruby "~> 3.3.5"'}, []),
        ({"Gemfile": 'ruby ENV.fetch("RUBY", "3.3.5")'}, []),
        ({"Gemfile": 'ruby "3.1.4", engine: "jruby", engine_version: "9.4.8.0"'}, []),
        ({"Gemfile": "gem 'rack'", ".ruby-version": "3.3.5"}, []),
    ],
)
def test_the_patch_that_bundler_insists_on(project, files, exact):
    assert [value for need in detect(project(files)) for value in need.values("exact")] == exact
