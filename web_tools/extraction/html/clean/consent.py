"""Gives the role of a dialog to a cookie notice that only its words and buttons give away."""

import re
from itertools import islice

from turbohtml import Element

from web_tools.extraction.html.elements import by_tag, has_more_text

AGREES = re.compile(
    r"accept|agree|allow|consent|akzeptier|zustimm|einverstanden|acept|aceit|accett|akkoord|zgadzam"
    r"|(?:reject|decline|refuse) all|alle ablehnen|tout refuser"
)
_SHORTEST_NOTICE, _LONGEST_NOTICE = 80, 4000
_DEEPEST_BUTTON = 4
_LAST_BUTTONS = 12
_PHRASE = 40


def mark_cookie_notice(body: Element) -> None:
    """Look around the page's last buttons: scripts put their notices at its end."""
    for button in by_tag(body, "button")[-_LAST_BUTTONS:]:
        if AGREES.search(button.text[:_PHRASE].lower()) and not button.closest("main, article"):
            for box in islice(button.ancestors, _DEEPEST_BUTTON):
                if isinstance(box, Element) and has_more_text(box, _SHORTEST_NOTICE):
                    if _is_all_about_cookies(box):
                        box.attrs["role"] = "dialog"
                    break


def _is_all_about_cookies(box: Element) -> bool:
    if box.tag == "body" or has_more_text(box, _LONGEST_NOTICE) or box.select_one("h1, main"):
        return False
    phrases = [text.lower() for text in box.stripped_strings if len(text) > _PHRASE]
    return 2 * sum("cookie" in phrase for phrase in phrases) > len(phrases)
