"""A disk that reports every write and sync in one folder, SQLite's included, and can make them fail."""

import _sqlite3
import ctypes
import errno
import os
import sqlite3
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path

import pytest

_OPEN = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_int, c_void_p)
# The places of xWrite, xTruncate and xSync in sqlite3_io_methods.
_METHODS = {
    3: ("write", CFUNCTYPE(c_int, c_void_p, c_void_p, c_int, c_int64)),
    4: ("truncate", CFUNCTYPE(c_int, c_void_p, c_int64)),
    5: ("sync", CFUNCTYPE(c_int, c_void_p, c_int)),
}
_SHM_MAP, _MAP = 13, CFUNCTYPE(c_int, c_void_p, c_int, c_int, c_int, c_void_p)
_ALL_METHODS = c_void_p * 19


class _Vfs(ctypes.Structure):
    _fields_ = [
        *((name, c_int) for name in ("version", "file_size", "longest_path")),
        *((name, c_void_p) for name in ("next", "name", "data", "open")),
    ]


class Disk:
    """Fails the step numbered `fail_at`; if `full`, every later write too."""

    def __init__(self, folder, fail_at=None, full=False):
        self.folder, self.fail_at, self.full = folder, fail_at, full
        self.kinds = []
        # What a kill, or a power cut, would leave at each moment.
        self.wrecks = []
        self._synced = self._now()
        self._synced_names = dict(self._synced)

    def _now(self):
        # Closing a file would drop SQLite's locks on it, which matters only to other processes.
        paths = self.folder.iterdir() if self.folder.exists() else ()
        return {path.name: path.read_bytes() for path in paths if not path.name.endswith(("-shm", ".txt"))}

    def is_full(self):
        return self.full and len(self.kinds) > self.fail_at

    def allows(self, kind):
        self.record()
        self.kinds.append(kind)
        return len(self.kinds) - 1 != self.fail_at and not (kind == "write" and self.is_full())

    def record(self):
        if self.fail_at is None:
            now = self._now()
            # Names may reach the disk before their files' data, or as late as the folder's sync.
            early = {name: self._synced.get(name, b"") for name in now}
            for wreck in (now, early, self.power_cut()):
                if wreck not in self.wrecks:
                    self.wrecks.append(wreck)

    def power_cut(self):
        return {name: self._synced.get(name, b"") for name in self._synced_names}

    def synced(self, path):
        if path == self.folder:
            self._synced_names = self._now()
        elif path.parent == self.folder:
            self._synced[path.name] = path.read_bytes()
            if path.name.endswith("-wal"):  # SQLite syncs the folder along with a new log
                self._synced_names[path.name] = b""

    @contextmanager
    def installed(self):
        with pytest.MonkeyPatch.context() as patch, self._under_sqlite():
            self._under_python(patch)
            yield self
        self.record()

    def _under_python(self, patch):
        real_open, real_unlink, real_replace, disk = Path.open, Path.unlink, Path.replace, self

        def step(kind):
            if not self.allows(kind):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        class Watched:
            def __init__(self, file):
                self.flush, self.fileno, self._file = file.flush, file.fileno, file

            def __enter__(self):
                return self

            def __exit__(self, *error):
                self._file.close()

            def write(self, data):
                if self._file.tell() < 64:  # the later pieces of a segment are all alike
                    step("write")
                self._file.write(data)
                self.flush()

        def open_file(path, mode="r", *args, **options):
            file = real_open(path, mode, *args, **options)
            return Watched(file) if mode == "wb" and path.parent == disk.folder else file

        def fsync(descriptor):
            step("sync")
            paths = (self.folder, *self.folder.iterdir())
            for path in (path for path in paths if os.path.samestat(path.stat(), os.fstat(descriptor))):
                self.synced(path)

        def unlink(path, missing_ok=False):
            step("delete")
            real_unlink(path, missing_ok)

        def replace(draft, path):
            step("rename")
            self._synced[path.name] = self._synced.get(draft.name, b"")
            real_replace(draft, path)

        patch.setattr(Path, "open", open_file)
        patch.setattr(Path, "unlink", unlink)
        patch.setattr(Path, "replace", replace)
        patch.setattr(os, "fsync", fsync)

    @contextmanager
    def _under_sqlite(self):
        """Swaps the methods of each file that SQLite's default file system opens."""
        find = getattr(ctypes.CDLL(getattr(_sqlite3, "__file__", None)), "sqlite3_vfs_find", None)
        if find is None:
            pytest.skip("this Python does not expose SQLite's file system")
        find.restype = POINTER(_Vfs)
        vfs = find(None).contents
        real_open, alive = vfs.open, []

        def watch(kind, real, path):
            def method(*args):
                if not self.allows(kind):
                    return sqlite3.SQLITE_FULL if kind == "write" else sqlite3.SQLITE_IOERR
                if kind != "sync":
                    return real(*args)
                self.synced(path)
                return 0

            return method

        @_OPEN
        def open_file(system, name, file, flags, opened_flags):
            status = _OPEN(real_open)(system, name, file, flags, opened_flags)
            path = name and Path(os.fsdecode(c_char_p(name).value))
            if status == 0 and path and path.parent == self.folder and "sqlite" in path.name:
                pointer = c_void_p.from_address(file)
                methods = _ALL_METHODS(*_ALL_METHODS.from_address(pointer.value))
                swapped = {
                    n: shape(watch(kind, shape(methods[n]), path)) for n, (kind, shape) in _METHODS.items()
                }
                if self.is_full() and methods[_SHM_MAP]:
                    swapped[_SHM_MAP] = _MAP(self._no_room_to_share(_MAP(methods[_SHM_MAP]), flags))
                for place, method in swapped.items():
                    methods[place] = ctypes.cast(method, c_void_p)
                alive.append((methods, swapped))
                pointer.value = ctypes.addressof(methods)
            return status

        vfs.open = ctypes.cast(open_file, c_void_p).value
        try:
            yield
        finally:
            vfs.open = real_open

    @staticmethod
    def _no_room_to_share(real, flags):
        writable = flags & 2  # SQLITE_OPEN_READWRITE
        return lambda *args: sqlite3.SQLITE_IOERR_SHMSIZE if writable else real(*args)
