"""Pages that scripts fill, for the browser's tests."""

import json
import time

from tests.rig.server import Response


def prose(phrase):
    return f"The pilot's log mentions the {phrase} twice, and the harbour master has read it with care."


def paragraphs(*phrases):
    return "".join(f"<p>{prose(phrase)}</p>" for phrase in phrases)


def app(script="", main="", head=""):
    """In `script`, `say(phrase)` adds a paragraph and `load(path)` adds the one at that path."""
    return f"""<!doctype html><meta charset=utf-8><title>Harbour</title>{head}
    <body><main id=root>{main}</main><script>
    const prose = (phrase) => {json.dumps(prose("@"))}.replace("@", phrase);
    const say = (phrase, box = root) => box.insertAdjacentHTML("beforeend", `<p>${{prose(phrase)}}</p>`);
    const load = (path, box) => fetch(path).then((reply) => reply.text()).then((text) => say(text, box));
    const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
    (async () => {{ {script} }})()</script>"""


def data(text, seconds=0):
    """An answer that any origin may read."""

    def answer(_request):
        time.sleep(seconds)
        return Response(text.encode(), headers={"access-control-allow-origin": "*"})

    return answer


def script(code):
    return Response(code.encode(), headers={"content-type": "text/javascript"})


def stylesheet(css):
    return Response(css.encode(), headers={"content-type": "text/css"})


def paths(server):
    return [request.path for request in server.requests]
