import pytest

from memwarden.proxy.replies import read_stream, read_whole
from tests.connecting.chat_model import END, chunk


def call(id=None, index=0, **function):
    return chunk(tool_calls=[{"index": index, "id": id, "function": function}])


def names_and_arguments(reply):
    return [tuple(each["function"].values()) for each in reply.tool_calls]


def test_calls_whose_fragments_interleave_are_kept_apart():
    opened = call("a", 0, name="f") + call("b", 1, name="g")
    body = opened + call(index=0, arguments="[1") + call(index=1, arguments="[2]") + call(arguments="]") + END

    assert names_and_arguments(read_stream(body)) == [("f", "[1]"), ("g", "[2]")]


@pytest.mark.parametrize("index", [0, None])
def test_calls_that_share_an_index_are_told_apart_by_id(index):
    body = call("a", index, name="f", arguments="1") + call("b", index, name="g", arguments="2") + END

    assert names_and_arguments(read_stream(body)) == [("f", "1"), ("g", "2")]


def test_comments_usage_other_choices_and_windows_line_ends_are_passed_over():
    other = b'data:{"choices":[{"index":1,"delta":{"content":"no"}}]}\n\n'
    body = b": ping\n\n" + chunk(content="a\u2028b\0") + other + b'data: {"choices":[],"usage":{}}\n\n' + END

    reply = read_stream(body.replace(b"\n", b"\r\n"))

    assert (reply.text, reply.error) == ("a\u2028b", "")


@pytest.mark.parametrize("ending", [b"", b'data: {"error":{"message":"secret"}}\n\n' + END])
def test_a_stream_that_ends_badly_is_a_failure_in_our_own_words(ending):
    reply = read_stream(chunk(content="Half") + ending)

    assert reply.text == "Half"
    assert reply.error.startswith("The model")
    assert "secret" not in reply.error


@pytest.mark.parametrize("body", [b"", b"<html>", b"[]", b'{"choices":[]}'])
def test_what_is_no_chat_completion_is_a_failure_and_says_nothing(body):
    reply = read_whole(body)

    assert (reply.error, reply.said()) == ("The model's reply is not a chat completion.", [])


def test_an_event_may_run_over_several_lines():
    body = b'data: {"choices":\n: ping\ndata: [{"delta": {"content": "Hi"}}]}\n\n' + END

    assert read_stream(body).text == "Hi"


@pytest.mark.parametrize(("finish", "failed"), [("length", False), ("content_filter", True), ("error", True)])
def test_a_reply_that_the_provider_stopped_is_a_failure_and_keeps_its_words(finish, failed):
    reply = read_stream(chunk(content="Half", reasoning_content="Hmm") + chunk(finish) + b"data: [DONE]\n\n")

    assert (reply.text, bool(reply.error)) == ("Half", failed)


def test_calls_without_ids_are_told_apart_by_their_names():
    body = call("", None, name="f", arguments="1") + call("", None, name="f", arguments="2") + END

    assert names_and_arguments(read_stream(body)) == [("f", "1"), ("f", "2")]
