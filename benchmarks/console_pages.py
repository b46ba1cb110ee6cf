"""Every page of the console, found by following links from Home."""

import re
from collections import deque
from html import unescape
from urllib.parse import parse_qs, urldefrag, urljoin, urlsplit

from django.urls import resolve

# Sign-in and its kin show nothing of a tenant's; the others are files.
NO_PAGE = re.compile(r"/(login|logout|language|tenant|export|download|markdown)/$")


def route_of(url):
    return "/" + resolve(urlsplit(url).path).route


def one_page_of_each_kind(get, *, with_filters=False):
    """By route, and by the names in its query if `with_filters`. `get` gives a URL's text and redirection.

    Fails if a route that can be opened has no link to it: give the demo a row for it then.
    """
    waiting, spare, found, seen = deque(["/admin/"]), deque(), {}, set()
    missed = _routes()
    # A page's links depend on its row, so further rows are opened while a route is still missing.
    while waiting or (missed and spare):
        url = (waiting or spare).popleft()
        query = urlsplit(url).query
        found.setdefault(_kind_of(url, with_filters), url)
        missed.discard(route_of(url))
        text, redirection = get(url)
        for link in filter(None, [redirection, *re.findall(r'<a [^>]*href="([^"]+)"', text)]):
            target = urldefrag(urljoin(url, unescape(link))).url
            piles_filters = query and link.startswith("?")
            if target in seen or piles_filters or not _is_page(target):
                continue
            kind = _kind_of(target, with_filters)
            if kind not in found:
                waiting.append(found.setdefault(kind, target))
            elif "?" not in target:
                spare.append(target)
            seen.add(target)
    if missed:
        raise LookupError(f"The demo has no link to {sorted(missed)}.")
    return found


def _is_page(url):
    return url.startswith("/admin/") and not NO_PAGE.search(urlsplit(url).path)


def _kind_of(url, with_filters):
    names = "&".join(sorted(parse_qs(urlsplit(url).query)))
    return f"{route_of(url)}?{names}" if names and with_filters else route_of(url)


def _routes():
    from memwarden.console.shell.site import site

    def opens(url):
        return hasattr(getattr(url.callback, "view_class", None), "get") or "changelist" in str(url.name)

    routes = {f"/admin/{url.pattern}" for url in site.get_urls() if opens(url)}
    return {route for route in routes if _is_page(route)}
