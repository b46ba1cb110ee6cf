import json

from memwarden.proxy.exchange import begin, finish
from memwarden.proxy.replies import Reply


def plant(cast, subject, marker, run_jobs):
    call = {"id": marker, "type": "function", "function": {"name": marker, "arguments": marker}}
    messages = [{"role": "system", "content": marker}, {"role": "user", "content": f"I collect {marker}."}]
    body = {"model": marker, "user": subject, "messages": messages, "tools": [call], marker: marker}
    for headers in ({}, {"thread": f"{marker}-chat"}):
        exchange = begin(cast.bot.actor, headers, json.dumps(body).encode(), default_model="m")
        finish(exchange, Reply(text=marker, tool_calls=[call], model=marker), accepted=True)
