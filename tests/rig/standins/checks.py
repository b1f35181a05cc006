"""How a stand-in turns down a request that is outside its service's contract."""

import functools
import re

from tests.rig.server import Response

KEY = "stand-in-key"  # the one key that every service accepts

DAY = r"\d{4}-\d\d-\d\d"
HOST = r"([a-z0-9-]+\.)+[a-z][a-z0-9-]*"
WEB_URL = r"https?://\S+"
RANGES = {"day", "week", "month", "year"}


class RejectedError(Exception):
    def __init__(self, reason, status=400):
        super().__init__(reason)
        self.status = status


def service(error):
    """Make a stand-in that answers each rejection with `error(status, reason)`."""

    def decorate(answer):
        @functools.wraps(answer)
        def stand_in(request, **state):
            try:
                return answer(request, **state)
            except RejectedError as rejection:
                body = error(rejection.status, str(rejection))
                return body if isinstance(body, Response) else Response(body, rejection.status)

        return stand_in

    return decorate


def require(condition, reason, status=400):
    if not condition:
        raise RejectedError(reason, status)


def route(request, method, *paths):
    """Which of `paths` was asked for, under any prefix."""
    path = next((path for path in paths if request.path.endswith(path)), None)
    require(path and request.method == method, f"No route {request.method} {request.path}", 404)
    return path


def bearer_or_nothing(request, reason):
    require(request.headers["authorization"] in (None, f"Bearer {KEY}"), reason, 401)


def json_body(request):
    require("json" in request.headers.get("content-type", ""), "The body must be JSON")
    try:
        return request.fields
    except ValueError:
        raise RejectedError("Invalid JSON") from None


def fields(given, *required, status=400, **rules):
    """`given`, if it has the required fields and each obeys its rule.

    A rule is a type, a pattern, a set or range of values, a function, or a list of one rule.
    A field with no rule is rejected too, which is stricter than most services.
    """
    for name in required:
        require(given.get(name), f"{name} is required", status)
    for name, value in given.items():
        require(name in rules, f"Unknown field {name}", status)
        require(_obeys(value, rules[name]), f"Invalid value {value} for parameter {name}", status)
    return given


def _obeys(value, rule):
    if isinstance(rule, type):
        return isinstance(value, rule)
    if isinstance(rule, str):
        return isinstance(value, str) and re.fullmatch(rule, value, re.DOTALL)
    if isinstance(rule, list):
        return isinstance(value, list) and all(_obeys(item, rule[0]) for item in value)
    return rule(value) if callable(rule) else value in rule
