"""The bubblewrap sandbox: an empty system, into which only what is named is put."""

import glob
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from autodev.system import process

USER, UID = "dev", "1000"
BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
CERTIFICATES = """/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem /etc/static/ssl/certs /etc/pki/tls/certs
    /etc/pki/tls/cert.pem /etc/pki/java /etc/pki/ca-trust/extracted /etc/ca-certificates/extracted
    /usr/share/ca-certificates /usr/local/share/ca-certificates /var/lib/ca-certificates"""
NAME_FILES = "/etc/hosts /etc/resolv.conf /etc/services /etc/protocols"
PROCESSORS = "/sys/devices/system/cpu/possible"  # tcmalloc, which MongoDB uses, aborts without it
# glibc itself opens libgcc_s, to end a thread.
C_LIBRARY = """ld-linux*.so.? libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1
    libresolv.so.2 libanl.so.1 libnsl.so.1 libnss_dns.so.2 libnss_files.so.2 libgcc_s.so.1 gconv locale/C.*"""
# As root, bubblewrap would keep its capabilities.
_APART = f"""--unshare-all --unshare-user --uid {UID} --gid {UID} --cap-drop ALL --hostname localhost --new-session
    --die-with-parent --proc /proc --dev /dev"""


def refusal(bwrap: str) -> str | None:
    """What bubblewrap says when it cannot make a sandbox here. It is really tried."""
    try:
        done = process.run([bwrap, "--ro-bind", "/", "/", *_APART.split(), bwrap, "--version"], timeout=30)
    except OSError as error:
        return error.strerror or "it does not answer"
    return (done.stderr.strip().partition("\n")[0] or f"status {done.status}") if done.status else None


def accounts(home: Path) -> dict[str, str]:
    """The text of the files in /etc that make the user an ordinary one with a name."""
    return {
        "passwd": f"{USER}:x:{UID}:{UID}::{home}:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n",
        "group": f"{USER}:x:{UID}:\nnogroup:x:65534:\n",
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
    }


def command(
    bwrap: str,
    *,
    writable: Mapping[Path, Path],
    readable: Mapping[Path, Path],
    links: Mapping[Path, Path],
    folder: Path,
    network: bool,
) -> list[str]:
    """The words to put before a program's. Each mapping goes from a place inside to what stands there.

    Without `network` there is only a loopback of its own. When the program ends, so does all that it started.
    """
    mounts = [(place, "--ro-bind", source) for place, source in (_of_the_host() | dict(readable)).items()]
    mounts += [(place, "--bind", source) for place, source in writable.items()]
    mounts += [(place, "--symlink", target) for place, target in links.items()]
    # Sorted, so that a folder comes before what is put inside it.
    words = [str(word) for place, how, source in sorted(mounts) for word in (how, source, place)]
    shared = ["--share-net"] if network else []
    return [bwrap, *_APART.split(), *shared, *words, "--remount-ro", "/", "--chdir", str(folder), "--"]


@cache
def _of_the_host() -> dict[Path, Path]:
    """Its name and certificate files, and its C library, without which no downloaded program would start."""
    folders = [
        f"{top}/{lib}" for top in ("", "/usr") for lib in ("lib", "lib64", f"lib/{os.uname().machine}-linux-gnu")
    ]
    libraries = [path for folder in folders for name in C_LIBRARY.split() for path in glob.glob(f"{folder}/{name}")]
    paths = map(Path, [*NAME_FILES.split(), PROCESSORS, *CERTIFICATES.split(), *libraries])
    return {path: path for path in paths if os.path.exists(path)}
