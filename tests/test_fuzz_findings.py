"""What `benchmarks.fuzz` has found, and its targets on a few inputs each."""

import random
from datetime import timedelta

import pytest

from benchmarks.fuzz.checks import is_fair
from benchmarks.fuzz.runner import mutate
from benchmarks.fuzz.targets import TARGETS
from tests.rig.server import in_turn, redirect
from tests.rig.site import markdown
from web_tools import ConfigError, TooLargeError, WebClient, extract
from web_tools._common.dates import parse_date
from web_tools._common.text import clip, one_line
from web_tools.extraction import markup
from web_tools.reading import with_targets


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_reads_its_seeds_and_survives_mutants_of_them(name):
    target, chance = TARGETS[name], random.Random(0)
    target.check(target.seeds[0])
    for _ in range(15):
        try:
            target.check(mutate(chance, target))
        except Exception as error:
            if not is_fair(error):
                raise


def test_a_link_target_with_one_angle_bracket_is_left_as_it_is():
    assert with_targets("[a](<b) [c](<d e>)", str.upper) == "[a](<B) [c](<D E>)"


def test_a_cookie_that_is_not_ascii_comes_back(site):
    answers = in_turn(redirect("/", **{"set-cookie": "city=Köln"}), markdown("In."))
    assert site.client().fetch(site.server.add("/", answers)).markdown == "In."
    assert site.server.requests[1].headers["cookie"].encode("latin-1").decode() == "city=Köln"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    ("lifetime", "sent"),
    [
        ("Expires=Mon, 04 Mxx 2036 10:00:00 GMT", "a=2"),
        (f"Max-Age={'9' * 400}", "a=2"),
        ("Max-Age=0", None),
        ("expires=Thu, 01-Jan-1970 00:00:01 GMT", None),
    ],
    ids=["month", "number", "ended", "past"],
)
def test_a_cookie_with_an_odd_lifetime_is_kept_and_an_ended_one_is_not(site, lifetime, sent):
    hops = [redirect("/", **{"set-cookie": line}) for line in ("a=1", f"a=2; {lifetime}")]
    site.client().fetch(site.server.add("/", in_turn(*hops, markdown("In."))))
    assert [request.headers["cookie"] for request in site.server.requests] == [None, "a=1", sent]


@pytest.mark.parametrize(
    "text",
    [
        f"max_chars = {'9' * 5000}",
        f"search = {'[' * 5000}",
        'max_chars = { env = "A\\u0000" }',
        'providers.local.ca_bundle = "~no such user/ca.pem"',
    ],
    ids=["number", "nesting", "null", "home"],
)
def test_any_faulty_settings_file_is_a_config_error(tmp_path, text):
    (path := tmp_path / "web.toml").write_text(text)
    with pytest.raises(ConfigError, match=r"web\.toml"):
        WebClient.from_file(path)


def test_a_feed_whose_nesting_makes_parsing_quadratic_is_refused(monkeypatch):
    monkeypatch.setattr(markup, "_SECONDS", 0)
    with pytest.raises(TooLargeError, match="nested"):
        extract("<rss>" + "<b>" * 30_000 + "<p>x<a>" * 10_000)


def test_a_number_too_long_for_an_entity_does_not_spoil_a_feed():
    entity = f"&#{'9' * 5000};"
    feed = f"<rss><channel><title><![CDATA[Tides {entity}]]></title></channel></rss>"
    assert extract(feed).title == f"Tides {entity}"


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("Mon, 04 May 2026 10:00:00 EST", -5),
        ("4 May 2026 10:00 PDT", -7),
        ("May 4, 2026 10:00 AM EDT", -4),
        ("Mon, 04 May 2026 10:00:00 +0530", 5.5),
        ("Mon, 04 May 2026 10:00:00 -0000", 0),
        ("Mon, 04 May 2026 10:00:00 GMT", 0),
    ],
)
def test_a_dates_zone_is_kept(text, hours):
    moment = parse_date(text)
    assert (moment.day, moment.hour, moment.utcoffset()) == (4, 10, timedelta(hours=hours))


def test_reading_only_the_start_of_a_long_text_gives_the_same_line():
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choices(["a", " ", "\n" * 9, "\0" * 30], k=chance.randrange(60)))
        limit = chance.randint(1, 12)
        assert one_line(text, limit) == (clip(one_line(text) or "", limit) or None)


@pytest.mark.parametrize("wrapper", ["<html>{}", "<frameset><noframes>{}</noframes>"])
def test_a_page_nested_to_stall_the_parser_is_refused(wrapper, monkeypatch):
    monkeypatch.setattr(markup, "_SECONDS", 0)
    hostile = wrapper.format("<item>" * 25_000 + '<p>See <a href="b">' * 25_000)
    with pytest.raises(TooLargeError, match="nested too deeply"):
        extract(hostile, content_type="text/html")


@pytest.mark.parametrize("mode", ["open", "closed"])
def test_a_page_of_many_tags_keeps_its_shadow_roots(mode):
    card = f"<x-card><template shadowrootmode={mode}><p>Wanted.</p></template></x-card>"
    assert extract(f"<html>{card}{'<i></i>' * 6000}", extractor="full").markdown == "Wanted."
