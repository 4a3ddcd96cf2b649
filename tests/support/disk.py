"""A small disk of its own, which really fills."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress


class CannotMount(Exception):
    pass


class Disk:
    def __init__(self, path):
        self.path, self._filler = path, path / "filler"

    def fill(self):
        with self._filler.open("ab", buffering=0) as filler:
            with suppress(OSError):  # Quicker than writing, but it fails if anything else has written meanwhile.
                os.posix_fallocate(filler.fileno(), filler.tell(), shutil.disk_usage(self.path).free - 2**22)
            with suppress(OSError):
                while True:
                    filler.write(bytes(2**16))

    def leave(self, size):
        self.fill()
        os.truncate(self._filler, self._filler.stat().st_size - size)

    def free(self):
        self._filler.unlink()


@contextmanager
def mounted(path, mebibytes):
    mount = ["mount", "-t", "tmpfs", "-o", f"size={mebibytes}m", "tmpfs", path]
    if (mounting := subprocess.run(mount, capture_output=True, text=True)).returncode:
        raise CannotMount(f"A full disk was not tested: no tmpfs can be mounted. {mounting.stderr}")
    try:
        yield Disk(path)
    finally:
        subprocess.run(["umount", "--lazy", path], check=True)
