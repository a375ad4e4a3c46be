"""Each workaround that needs no browser. tests/browser has those that do."""

import gc
import socket
from types import SimpleNamespace
from unittest import mock

import pytest
import streamlit as st
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.media_file_storage import MediaFileStorageError
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

import gbdt_core as gbdt
from gbdt_core.ui import streamlit_workarounds
from tests.app import go_to, send, start, visit


def test_old_models_are_not_kept_by_old_widgets():
    app = go_to(start(example="wave"), "convergence")
    for step in range(12):
        send(app, "learning_rate", 0.3 + step / 100)
    gc.collect()
    data = visit(app).bench.trainer(visit(app).project).data
    assert sum(type(each) is gbdt.Model and each.data is data for each in gc.get_objects()) <= 2


def test_an_upload_is_released_once_it_is_read():
    manager = MemoryUploadedFileManager("/upload")
    manager.add_file("session", UploadedFileRec("id", "mine.csv", "text/csv", b"x,y"))
    context = SimpleNamespace(uploaded_file_mgr=manager, session_id="session")
    with mock.patch.object(streamlit_workarounds, "_context", lambda: context):
        assert streamlit_workarounds.take_upload("id") == ("mine.csv", b"x,y")
    assert not manager.get_files("session", ["id"])


@pytest.mark.parametrize(
    ("url", "base_path", "base"),
    [
        ("http://host/share", "", "http://host"),
        ("http://host/boosted-trees/", "", "http://host/boosted-trees"),
        ("http://host/trees/trees", "trees", "http://host/trees"),
        ("http://host/trees", "trees", "http://host/trees"),
        ("https://app.example/~/+/share", "", "https://app.example"),
    ],
)
def test_the_base_address_loses_the_page_and_nothing_else(url, base_path, base):
    context = SimpleNamespace(context_info=SimpleNamespace(url=url))
    with (
        mock.patch.object(streamlit_workarounds, "_context", lambda: context),
        mock.patch.object(st, "get_option", lambda name: base_path),
    ):
        assert streamlit_workarounds.base_address() == base


def test_tracebacks_are_hidden_whatever_the_host_has_set():
    st.set_option("client.showErrorDetails", "full")
    start()
    assert st.get_option("client.showErrorDetails") == "none"


def test_a_download_outlives_other_visitors_reruns_but_not_for_ever(monkeypatch):
    start()
    files = MediaFileManager(storage := MemoryMediaFileStorage("/media"))
    url = files.execute_deferred(files.add_deferred(lambda: b"mine", "text/plain", "place"))
    for _ in range(5):
        files.remove_orphaned_files()
    assert storage.get_file(url.removeprefix("/media/")).content == b"mine"
    monkeypatch.setattr(streamlit_workarounds, "_DOWNLOAD_SECONDS", -1)
    files.remove_orphaned_files()
    with pytest.raises(MediaFileStorageError):
        storage.get_file(url.removeprefix("/media/"))


def test_present_and_later_connections_send_without_delay():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        with socket.create_connection(address) as browser, server.accept()[0] as present:
            streamlit_workarounds.send_without_delay(address[1])
            with socket.create_connection(address), server.accept()[0] as later:
                options = [
                    bool(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
                    for each in (present, later, browser)
                ]
    assert options == [True, True, False]
