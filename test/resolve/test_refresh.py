import gzip
import json

import pytest
import zstandard

from autodev.core.errors import InputError
from autodev.core.need import Naming
from autodev.core.shell import SYSTEMS
from autodev.resolve.catalog import Catalog
from catalog import file_index, refresh


def database(path, packages):
    """A nix-index database, with each path sharing as much as it can of the one before."""
    data, previous, shared = b"", b"", 0
    for (name, output), files in packages.items():
        package = json.dumps({"name": name, "origin": {"output": output}})
        for metadata, text in [*((b"12x", file) for file in files), (b"p", package)]:
            text = text.encode()
            common = next((i for i, pair in enumerate(zip(previous, text, strict=False)) if len(set(pair)) > 1), 0)
            change = common - shared
            number = change.to_bytes(1, signed=True) if abs(change) < 127 else b"\x80" + change.to_bytes(2, signed=True)
            data += metadata + b"\0" + number + text[common:] + b"\n"
            previous, shared = text, common
    path.write_bytes(file_index.MAGIC + zstandard.compress(data))
    return path


def test_files_are_sorted_by_kind_and_outputs_counted_together(tmp_path):
    long = "/share/" + "x" * 200
    packages = {
        ("zlib-1.3", "out"): [
            "/lib/libz.so",
            "/lib/libz.so.1",
            f"{long}/a",
            f"{long}/b",
            "/bin/0123456",
            "/bin/01234x",
        ],
        ("zlib-1.3-dev", "dev"): ["/include/zlib.h", "/lib/pkgconfig/zlib.pc", "/lib/cmake/z/ZLIBConfig.cmake"],
    }
    assert file_index.read(database(tmp_path / "index", packages))["zlib"]["1.3"] == {
        "libraries": {"z"},
        "commands": {"0123456", "01234x"},
        "headers": {"zlib.h"},
        "pkg_config": {"zlib"},
        "cmake": {"ZLIB"},
    }


def test_another_file_is_refused(tmp_path):
    (tmp_path / "index").write_text("hello")
    with pytest.raises(InputError, match="not a nix-index database"):
        file_index.read(tmp_path / "index")


@pytest.mark.nix
def test_a_catalog_is_made_from_a_nixpkgs_and_an_index(standin, tmp_path):
    index = database(tmp_path / "index", {("nodejs-22.1", "out"): ["/bin/old"], ("nodejs-24.1", "out"): ["/bin/new"]})
    nixpkgs = standin.nixpkgs()
    refresh.write(refresh.survey(nixpkgs, index), nixpkgs, "github:a/b", tmp_path / "catalog")
    made = Catalog(gzip.decompress((tmp_path / "catalog").read_bytes()).decode())
    assert made.release == "github:a/b"
    assert made.providers(Naming.COMMAND, "old")[0] == "nodejs_22"
    assert made.providers(Naming.COMMAND, "new")[0] == "nodejs"
    assert made.removed("python39")
    assert made.info("terraform").unfree == ("terraform",)
    assert set(SYSTEMS) <= set(made.info("split-tool").systems)
    assert made.info("strace").systems == ("x86_64-linux", "aarch64-linux")
    described = gzip.decompress((tmp_path / "descriptions.tsv.gz").read_bytes()).decode()
    assert "\nsplit-tool\t0\tTool for two systems\n" in described
    assert "\npython39\t" not in described
