"""A visitor without a browser: it speaks Streamlit's own protocol to a server on loopback."""

import json
from contextlib import AbstractContextManager
from typing import Any

import requests
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

# This client keeps no cookies, so uploads need the server's form token switched off.
SERVER_ENVIRONMENT = {"STREAMLIT_SERVER_ENABLE_XSRF_PROTECTION": "false"}


class Visitor(AbstractContextManager["Visitor"]):
    def __init__(self, url: str, query: str = "") -> None:
        self._url, self._query, self._page = url, query, ""
        self._connection = connect(f"{url.replace('http', 'ws')}/_stcore/stream", max_size=None)
        self._socket = self._connection.__enter__()
        self.elements: list[Any] = []
        self.n_bytes = self._n_inputs = 0
        self.run()

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def _receive(self) -> ForwardMsg:
        raw = self._socket.recv(timeout=600, decode=False)
        self.n_bytes += len(raw)
        return ForwardMsg.FromString(raw)

    def run(self, page: str | None = None, message: BackMsg | None = None) -> None:
        """Rerun and collect the page. Nothing is cached, so `n_bytes` is all that it takes."""
        self._page, message = self._page if page is None else page, message or BackMsg()
        message.rerun_script.page_name = self._page
        message.rerun_script.query_string = self._query
        self._socket.send(message.SerializeToString())
        self.elements, self.n_bytes = [], 0
        while True:
            reply = self._receive()
            if reply.new_session.initialize.session_id:
                self._session = reply.new_session.initialize.session_id
            if reply.delta.HasField("new_element"):
                self.elements.append(reply.delta.new_element)
            if (
                reply.HasField("script_finished")
                and reply.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            ):
                break
        problems = [each for each in self.all("alert") if each.format == each.ERROR]
        if problems or self.all("exception"):
            raise RuntimeError(f"The page failed: {problems}")

    def all(self, kind: str) -> list[Any]:
        return [getattr(each, kind) for each in self.elements if each.HasField(kind)]

    @property
    def text(self) -> str:
        return " ".join(each.json for each in self.all("bidi_component"))

    def send(self, name: str, value: float, is_live: bool = False) -> None:
        """As scripts/channel.js does."""
        self._n_inputs += 1
        tab = next(each for each in self.all("bidi_component") if each.json.startswith('{"tab"'))
        inputs = [{"number": self._n_inputs, "name": name, "value": value, "isLive": is_live}]
        message = BackMsg()
        message.rerun_script.widget_states.widgets.add(id=tab.id, json_value="{}")
        message.rerun_script.widget_states.widgets.add(
            id=_make_trigger_id(tab.id, "events"),
            json_trigger_value=json.dumps([{"event": "inputs", "value": inputs}]),
        )
        self.run(message=message)

    def upload(self, content: bytes) -> None:
        asking, message = BackMsg(), BackMsg()
        asking.file_urls_request.session_id = self._session
        asking.file_urls_request.file_names.append("table.csv")
        self._socket.send(asking.SerializeToString())
        while not (reply := self._receive()).HasField("file_urls_response"):
            pass
        urls = reply.file_urls_response.file_urls[0]
        requests.put(
            self._url + urls.upload_url, files={"file": ("table.csv", content)}, timeout=60
        ).raise_for_status()
        state = message.rerun_script.widget_states.widgets.add(id=self.all("file_uploader")[0].id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name="table.csv", size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.run(message=message)

    def download(self, label: str) -> bytes:
        button = next(each for each in self.all("download_button") if each.label == label)
        asking = BackMsg()
        asking.backend_operation_request.session_id = self._session
        asking.backend_operation_request.deferred_file.file_id = button.deferred_file_id
        self._socket.send(asking.SerializeToString())
        while not (reply := self._receive()).HasField("backend_operation_response"):
            pass
        answer = requests.get(
            self._url + reply.backend_operation_response.deferred_file.url, timeout=60
        )
        answer.raise_for_status()
        return answer.content
