"""The files in a package of Debian's or npm's.

`apt-get` and `npm` do the fetching, so mirrors, proxies and signatures are theirs. Nothing is installed or run.
"""

import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from sketchrnn.errors import require


def debian_files(package: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        _run(scratch, "apt-get", "download", package)
        return _members(_run(scratch, "dpkg-deb", "--fsys-tarfile", str(next(Path(scratch).glob("*.deb")))))


def npm_files(package: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        _run(scratch, "npm", "pack", "--ignore-scripts", "--fetch-retries=1", package)
        return _members(next(Path(scratch).glob("*.tgz")).read_bytes())


def _members(archive: bytes) -> dict[str, bytes]:
    """By their bare names, so that no path in an archive is ever followed."""
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        return {Path(m.name).name: file.read() for m in tar if m.isfile() and (file := tar.extractfile(m))}


def _run(folder: str, program: str, *arguments: str) -> bytes:
    path = shutil.which(program)
    require(path, f"it needs {program}, which is not installed")
    done = subprocess.run([str(path), *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    said = done.stderr.decode(errors="replace").strip().splitlines() or ["no reason"]
    require(not done.returncode, f"{program} failed ({said[0]})")
    return done.stdout
