import os

import pytest

from dagstorm import DataError
from dagstorm.files import read_text, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "graph.dot"
    write_atomically(path, "größe\n")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"graph\.dot"):
        write_atomically(path, b"new")
    assert path.read_bytes() == "größe\n".encode()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_links_and_permissions_are_kept(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)
    write_atomically(link, "new")
    assert link.is_symlink()
    assert (private.read_text(), private.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_missing_folder_is_reported_with_the_path_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"graph\.dot"):
        write_atomically(tmp_path / "nowhere" / "graph.dot", "")


@pytest.mark.parametrize(("name", "message"), [("a.txt", "UTF-8"), ("a.gz", "gzip")])
def test_unreadable_text_is_a_data_error(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\xff\xfe\x00")
    with pytest.raises(DataError, match=message):
        read_text(tmp_path / name)
