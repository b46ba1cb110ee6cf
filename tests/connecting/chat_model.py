"""The scripted model, able to stream and to call tools."""

import json
from dataclasses import dataclass

from tests.model_server import MODEL, ModelServer, Reply, Request, _Handler


def chunk(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    event = {"id": "scripted", "object": "chat.completion.chunk", "created": 0, "model": MODEL}
    return f"data: {json.dumps(event | {'choices': [choice]}, ensure_ascii=False)}\n\n".encode()


END = chunk("stop") + b"data: [DONE]\n\n"


def calling(*tool_calls):
    message = {"role": "assistant", "content": None, "tool_calls": tool_calls}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
    return Reply(raw=json.dumps({"id": "scripted", "model": MODEL, "choices": [choice]}).encode())


@dataclass
class Stream(Reply):
    """Each step is bytes to send, or an event to wait for. With `broken`, the connection is then cut."""

    steps: tuple = ()
    broken: bool = False


class ChatModel(ModelServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _StreamingHandler

    @property
    def last_chat(self):
        return self.calls("chat")[-1]


class _StreamingHandler(_Handler):
    def do_POST(self):
        if "X-Memwarden-Stage" in self.headers or not self._is_stream_next():
            return super().do_POST()
        stream = self.server.reply_to(self.read_request())
        self.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n"
            b"Transfer-Encoding: chunked\r\nConnection: close\r\n\r\n"
        )
        for step in stream.steps:
            if isinstance(step, bytes):
                self.wfile.write(b"%x\r\n%b\r\n" % (len(step), step))
            else:
                step.wait(60)
        return self.wfile.write(b"" if stream.broken else b"0\r\n\r\n")

    def _is_stream_next(self):
        return isinstance(next(iter(self.server._scripts["chat"]), None), Stream)

    def read_request(self):
        return Request("chat", {}, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
