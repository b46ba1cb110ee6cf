"""What a newcomer does with the lines that a first start prints."""

import shlex

import httpx


def sign_in(browser, username, password):
    browser.get("/admin/login/")
    form = {"username": username, "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    return browser.post("/admin/login/?next=/admin/", data=form).status_code == 302


def printed_curl(server):
    _, url, _, authorization, _, content_type, _, body = shlex.split(server.wait_for_output(r"curl .*")[0])
    headers = dict(header.split(": ") for header in (authorization, content_type))
    return httpx.post(url, headers=headers, content=body, timeout=60)
