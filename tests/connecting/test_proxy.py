import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import openai
import psycopg
import pytest

from benchmarks.server import wait_until
from tests.connecting.chat_model import END, Stream, calling, chunk
from tests.model_server import API_KEY, MODEL, Reply

WEATHER = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}
CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"city":"Oslo"}'}}


def user(content):
    return {"role": "user", "content": content}


@pytest.fixture
def client(server, key):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0, timeout=60) as client:
        yield client


@pytest.fixture
def chat(client, subject, model):
    def create(*messages, **options):
        options = {"model": "any-model", "user": subject} | options
        return client.chat.completions.with_raw_response.create(messages=messages, **options)

    return create


@pytest.fixture
def stored(rest, subject):
    def contents():
        threads = rest.get("/threads", params={"subject": subject}).json()["results"]
        pages = (rest.get("/messages", params={"subject": subject, "thread": t["thread"]}) for t in threads)
        return [[message["content"] for message in page.json()["results"]] for page in pages]

    return contents


def run_of(rest, response):
    return rest.get(f"/runs/{response.headers['x-memwarden-run-id']}").json()


def test_a_new_conversation_is_given_what_the_subject_said_in_another(chat, model):
    chat(user("I am vegan."))

    assert chat(user("Suggest a dinner")).parse().choices[0].message.content == "Noted."
    assert "I am vegan." in json.dumps(model.last_chat.body)

    chat(user("Suggest a dinner"), user="somebody else")
    assert "vegan" not in json.dumps(model.last_chat.body)


def test_the_callers_instructions_tools_and_parameters_go_on_and_are_recorded(chat, model, rest, key):
    system = {"role": "system", "content": "Answer in verse."}
    picture = user(
        [{"type": "text", "text": "What is this?"}, {"type": "image_url", "image_url": {"url": "data:,"}}]
    )

    response = chat(system, picture, tools=[WEATHER], temperature=0.2, extra_body={"top_k": 5})

    sent = model.last_chat
    assert sent.body["messages"][0]["content"].startswith("# Policy")
    assert sent.body["messages"][1:] == [system, picture]
    assert (sent.body["model"], sent.body["tools"], sent.body["top_k"]) == ("any-model", [WEATHER], 5)
    assert sent.headers["authorization"] == f"Bearer {API_KEY}"
    assert key not in str(sent)
    run = run_of(rest, response)
    assert run["versions"]["caller"]["prompt"] == hashlib.sha256(b'["Answer in verse."]').hexdigest()
    assert len(run["versions"]["caller"]["tool_schema"]) == 64
    outcome = run["outcome"]
    assert (outcome["status"], outcome["output"], outcome["model"]) == ("ok", "Noted.", MODEL)
    assert outcome["params"] == {"temperature": 0.2, "top_k": 5}
    assert response.headers["x-memwarden-violations"] == "0"


def test_a_tool_loop_reaches_the_model_whole_and_is_stored_once(chat, model, stored):
    model.script("chat", calling(CALL), "It is sunny.", "You are welcome.")
    history = [user("Weather in Oslo?")]

    history.append(chat(*history, tools=[WEATHER]).parse().choices[0].message)
    history.append({"role": "tool", "tool_call_id": history[-1].tool_calls[0].id, "content": "sunny"})
    history.append(chat(*history, tools=[WEATHER]).parse().choices[0].message)
    assert [each["role"] for each in model.last_chat.body["messages"][-3:]] == ["user", "assistant", "tool"]
    assert model.last_chat.body["messages"][-2]["tool_calls"] == [CALL]
    chat(*history, user("Thanks"))

    assert stored() == [["Weather in Oslo?", "", "sunny", "It is sunny.", "Thanks", "You are welcome."]]


def test_a_token_arrives_before_the_model_has_written_the_next(chat, model, stored, rest):
    go_on, second = threading.Event(), chunk(content="界")
    split = second.index("界".encode()) + 1
    model.script("chat", Stream(steps=(chunk(content="世"), go_on, second[:split], second[split:], END)))

    response = chat(user("你好"), stream=True)
    chunks = iter(response.parse())
    assert next(chunks).choices[0].delta.content == "世"
    assert stored() == []
    go_on.set()

    assert [each.choices[0].delta.content for each in chunks] == ["界", None]
    assert stored() == [["你好", "世界"]]
    assert run_of(rest, response)["outcome"]["output"] == "世界"


def test_a_streamed_tool_call_is_put_together_and_known_when_it_is_resent(client, model, subject, stored):
    opening = {
        "index": 0,
        "id": "call_1",
        "type": "function",
        "function": {"name": "weather", "arguments": ""},
    }
    parts = [{"index": 0, "function": {"arguments": part}} for part in ('{"city":', '"Oslo"}')]
    steps = [
        chunk(role="assistant", tool_calls=[opening]),
        *(chunk(tool_calls=[part]) for part in parts),
        END,
    ]
    model.script("chat", Stream(steps=steps))
    asked = {"model": "m", "user": subject, "tools": [WEATHER]}

    with client.chat.completions.stream(messages=[user("Weather?")], **asked) as stream:
        message = stream.get_final_completion().choices[0].message
    result = {"role": "tool", "tool_call_id": "call_1", "content": "rain"}
    client.chat.completions.create(messages=[user("Weather?"), message, result], **asked)

    assert message.tool_calls[0].function.arguments == CALL["function"]["arguments"]
    assert stored() == [["Weather?", "", "rain", "Noted."]]


def test_a_client_that_hangs_up_loses_no_turn(chat, model, stored):
    go_on = threading.Event()
    model.script("chat", Stream(steps=(chunk(content="Once"), go_on, chunk(content=" upon a time"), END)))

    with chat(user("Tell a story"), stream=True).parse() as stream:
        next(stream)
    go_on.set()

    assert wait_until(stored, seconds=30) == [["Tell a story", "Once upon a time"]]


def test_a_stream_that_breaks_is_an_error_and_what_was_said_is_kept(chat, model, stored, rest):
    go_on = threading.Event()
    model.script("chat", Stream(steps=(chunk(content="Once"), go_on, b'data: {"cho'), broken=True))

    response = chat(user("Tell a story"), stream=True)
    next(chunks := iter(response.parse()))
    go_on.set()
    with pytest.raises(openai.APIError, match="connection to the model failed"):
        list(chunks)

    assert stored() == [["Tell a story", "Once"]]
    assert run_of(rest, response)["outcome"]["status"] == "failed"


@pytest.mark.parametrize("stream", [False, True])
def test_the_models_error_passes_through_and_the_retry_is_stored_once(chat, model, stored, rest, stream):
    model.script("chat", Reply("Slow down", status=429, retry_after="7"))

    with pytest.raises(openai.RateLimitError) as refused:
        chat(user("Hello"), stream=stream)
    chat(user("Hello"))

    response = refused.value.response
    assert (response.json(), response.headers["retry-after"]) == ({"error": {"message": "Slow down"}}, "7")
    assert run_of(rest, response)["outcome"]["error"] == "The model answered 429."
    assert stored() == [["Hello", "Noted."]]


@pytest.mark.parametrize("status", [401, 308])
def test_a_fault_in_the_operators_settings_is_not_the_callers_quotes_no_key_and_is_not_retried(
    client, model, subject, stored, status
):
    model.script("chat", Reply(f"Incorrect API key provided: {API_KEY}", status=status))
    retrying = client.with_options(max_retries=2)

    with pytest.raises(openai.InternalServerError, match="MEMWARDEN_LLM_API_KEY") as failed:
        retrying.chat.completions.create(model="m", user=subject, messages=[user("Hello")])

    assert (failed.value.status_code, API_KEY in failed.value.response.text, stored()) == (502, False, [])


@pytest.mark.parametrize("call_id", ["", "call_1__thought__" + "x" * 3000], ids=["empty", "signed"])
def test_a_tool_loop_with_a_providers_odd_ids_goes_on_as_it_came(chat, model, stored, call_id):
    model.script("chat", calling(CALL | {"id": call_id}))
    asked = chat(user("Weather?")).parse().choices[0].message.model_dump()
    result = {"role": "tool", "tool_call_id": call_id, "content": "Rain"}

    chat(user("Weather?"), asked, result)

    assert model.last_chat.body["messages"][-2:] == [asked, result]
    assert [[text for text in thread if text] for thread in stored()] == [["Weather?", "Rain", "Noted."]]
    assert len(stored()[0]) == 4


@pytest.mark.parametrize(
    ("asked", "result"),
    [
        ({"function_call": CALL["function"]}, {"role": "function", "name": "weather"}),
        (
            {"tool_calls": [{"id": "c", "type": "custom", "custom": {"name": "sql", "input": "TABLE sky"}}]},
            {"role": "tool", "tool_call_id": "c"},
        ),
    ],
    ids=["function", "custom"],
)
def test_the_protocols_other_kinds_of_call_go_on_and_their_results_are_stored(
    chat, model, stored, asked, result
):
    loop = [{"role": "assistant", "content": None} | asked, result | {"content": "Rain"}]

    chat(user("Weather?"), *loop)

    assert model.last_chat.body["messages"][-2:] == loop
    assert [[text for text in thread if text] for thread in stored()] == [["Weather?", "Rain", "Noted."]]


@pytest.mark.parametrize("stream", [False, True])
def test_a_custom_tools_call_is_stored_once_and_served_with_its_result(chat, model, rest, subject, stream):
    call = {"id": "c", "type": "custom", "custom": {"name": "sql", "input": "TABLE sky"}}
    opening = call | {"index": 0, "custom": {"name": "sql", "input": "TABLE"}}
    parts = (chunk(tool_calls=[each]) for each in (opening, {"index": 0, "custom": {"input": " sky"}}))
    model.script("chat", Stream(steps=(*parts, END)) if stream else calling(call))
    named = {"X-Memwarden-Thread": "t"}

    chat(user("Weather?"), stream=stream, extra_headers=named).http_response.read()
    result = {"role": "tool", "tool_call_id": "c", "content": "Rain"}
    chat(user("Weather?"), {"role": "assistant", "tool_calls": [call]}, result, extra_headers=named)

    held = rest.get("/messages", params={"subject": subject, "thread": "t"}).json()["results"]
    assert [message["tool_calls"] for message in held] == [None, [call], None, None]
    served = rest.post("/context", json={"subject": subject, "thread": "t", "query": "And now?"}).json()
    assert [call] in [message.get("tool_calls") for message in served["messages"]]


def test_a_stream_cut_inside_characters_and_line_ends_arrives_and_is_stored_whole(chat, model, stored):
    body = (b": ping\n\n" + chunk(content="乌龙茶") + END).replace(b"\n", b"\r\n")
    model.script("chat", Stream(steps=[body[at : at + 1] for at in range(len(body))]))

    events = chat(user("Tea?"), stream=True).parse()

    assert "".join(event.choices[0].delta.content or "" for event in events) == "乌龙茶"
    assert stored() == [["Tea?", "乌龙茶"]]


def test_a_model_that_drops_the_connection_is_a_bad_gateway(chat, model, stored, rest):
    def drop(request):
        raise ConnectionResetError

    model.script("chat", drop)

    with pytest.raises(openai.InternalServerError) as failed:
        chat(user("Hello"))

    assert (failed.value.status_code, stored()) == (502, [])
    assert run_of(rest, failed.value.response)["outcome"]["status"] == "failed"


def test_rest_answers_while_fifty_streams_are_open(chat, model, rest, subject):
    go_on = threading.Event()
    model.script("chat", *[Stream(steps=(chunk(content="Wait"), go_on, END))] * 50)

    def opened(number):
        chunks = iter(chat(user(f"Question {number}"), stream=True).parse())
        next(chunks)
        return chunks

    with ThreadPoolExecutor(10) as pool:
        streams = list(pool.map(opened, range(50)))
    assert rest.post("/context", json={"subject": subject, "query": "Anyone there?"}).status_code == 200
    assert rest.get("/threads", params={"subject": subject}).json()["results"] == []
    go_on.set()

    assert [len(list(chunks)) for chunks in streams] == [1] * 50
    assert len(rest.get("/threads", params={"subject": subject}).json()["results"]) == 50


def test_an_erasure_during_a_reply_leaves_nothing_in_any_table_or_log(chat, model, rest, server, subject):
    go_on, marker = threading.Event(), "qwxzibblet"
    chat(user(f"I love {marker}."), extra_headers={"X-Memwarden-Thread": marker})
    model.script("chat", Stream(steps=(chunk(content=marker), go_on, END)))
    chunks = iter(chat(user(f"I collect {marker}."), stream=True).parse())
    next(chunks)

    rest.post("/subjects/erase", json={"subject": subject}).raise_for_status()
    go_on.set()
    assert len(list(chunks)) == 1
    server.wait_for_jobs(rest)

    with psycopg.connect(server.database_dsn()) as database:
        for (table,) in database.execute(
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
        ).fetchall():
            holding = f'SELECT 1 FROM "{table}" row WHERE row::text ~ %s'
            assert not database.execute(holding, [f"{marker}|{subject}"]).rowcount, table
    assert marker not in server.output()


def test_headers_name_the_subject_thread_and_scene(chat, rest, subject):
    named = {"X-Memwarden-Subject": subject, "X-Memwarden-Thread": "ticket-7", "X-Memwarden-Scene": "support"}

    run = run_of(rest, chat(user("Hello"), user="ignored", extra_headers=named))

    assert (run["subject"], run["scene"]) == (subject, "support")
    assert rest.get("/threads", params={"subject": subject}).json()["results"][0]["thread"] == "ticket-7"


def test_the_model_list_names_the_model_that_is_set(client):
    assert [each.id for each in client.models.list()] == [MODEL]


@pytest.mark.parametrize(
    ("messages", "options", "param"),
    [
        ([user("Hi")], {"user": None}, "user"),
        ([], {}, "messages"),
        ([{"role": "system", "content": "Only this"}], {}, "messages"),
        ([{"role": "wizard", "content": "Hi"}], {}, "messages.0.role"),
        (["Hi"], {}, "messages.0"),
        ([user("x" * 200_001)], {}, "messages.0.content"),
        ([user("Hi")], {"extra_headers": {"X-Memwarden-Budget": "lots"}}, "budget"),
        ([user("Hi")], {"extra_headers": {"X-Memwarden-Budget": "5"}}, "budget"),
        ([user("Hi")], {"extra_headers": {"Host": "elsewhere.example"}}, "Host"),
    ],
)
def test_bad_input_names_its_field_and_never_reaches_the_model(chat, model, stored, messages, options, param):
    before = len(model.calls("chat"))

    with pytest.raises(openai.BadRequestError) as refused:
        chat(*messages, **options)

    assert refused.value.param == param
    assert (len(model.calls("chat")), stored()) == (before, [])


def test_a_wrong_key_another_agents_name_and_a_huge_body_are_refused(client, chat, server, key):
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="mw_wrong").chat.completions.create(model="m", messages=[user("Hi")])
    with pytest.raises(openai.PermissionDeniedError):
        chat(user("Hi"), extra_headers={"X-Memwarden-Agent": "poster"})

    chunked = (b" " * 2**20 for _ in range(21))
    url, headers = f"{server.url}/v1/chat/completions", {"Authorization": f"Bearer {key}"}
    assert httpx.post(url, content=chunked, headers=headers, timeout=60).status_code == 413
