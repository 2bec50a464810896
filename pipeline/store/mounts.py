"""Keep SQLite off network folders.

Its write-ahead log needs memory that all its users share, which two machines cannot. Its other journals would not do
either: they rest on file locks, which network file systems are known to get wrong (sqlite.org/wal.html).
"""

import os
from pathlib import Path

import psutil

from pagemill.pipeline.types.errors import UsageError

_NETWORK = frozenset(
    "afpfs afs beegfs ceph cifs davfs ftp gfs2 glusterfs gpfs lustre nfs nfs4 ocfs2 smb3 smbfs vboxsf webdav".split()
)
# Most file systems in user space reach another machine (sshfs, s3fs, rclone), so the local ones are named.
_LOCAL_FUSE = frozenset(
    "fuseblk fuse.bindfs fuse.encfs fuse.fuse-overlayfs fuse.gocryptfs fuse.grpcfuse fuse.mergerfs fuse.shfs".split()
)


def check_is_local(catalog: str) -> None:
    kind = _file_system_of(Path(os.path.realpath(catalog)))
    if kind in _NETWORK or ("fuse" in kind and kind not in _LOCAL_FUSE):
        raise UsageError(
            "network_store",
            f"{os.path.dirname(catalog)} is on a network file system ({kind}), where a SQLite catalog can be corrupted."
            " Keep the store on a local disk, or make a new one with --catalog postgresql://…",
        )


def _file_system_of(path: Path) -> str:
    """Of two that are mounted on one folder, the later hides the earlier."""
    kinds = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[place] for place in map(str, (path, *path.parents)) if place in kinds), "")
