"""Unpacking the zip files that users give us, within a limit."""

import zipfile

from cross_env.util.capacity import check_memory


def check_archive(archive: zipfile.ZipFile, limit: int, copies: int, advice: str) -> None:
    """The reader will hold so many `copies` of what it unpacks."""
    members = archive.infolist()
    # zipfile unpacks any other method without a bound.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("it is compressed by another method than deflate; pack it again as a plain zip")
    if (size := sum(member.file_size for member in members)) > limit:
        raise ValueError(f"it unpacks to {size:,} bytes, and the limit is {limit:,}")
    check_memory(copies * size, "unpacking it", advice)


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unlike `archive.read`, it unpacks no more than the size that the archive states."""
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)
