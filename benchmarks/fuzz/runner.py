"""Seeded mutation of the parsers' inputs, for crashes and for time that grows too fast.

python -m benchmarks.fuzz [--seconds 120] [TARGET ...]      exits 1 on any finding
"""

import argparse
import random
import signal
import sys
import time
import traceback
import warnings
from contextlib import suppress

from benchmarks.fuzz.checks import is_fair
from benchmarks.fuzz.targets import TARGETS
from tests.rig import tripwire
from web_tools import TooLargeError

_ANY_TOKENS = [*" \t\n\r\0\x0b\x85\u2028\ufeff\udcff\udc80aAİé09-\U0001f30a", "9" * 30, "9" * 5000]
_LONG_SHARE = 0.5  # of the time
# Cheap quadratic work, such as copying, shows only in the longer.
_LONG_CHARS = (20_000,) * 7 + (200_000,)
_UNTIMED_CHARS = 5000
# Four times the input takes four times as long if time is linear, and sixteen if quadratic.
_GROWTH, _WORST_RATIO = 4, 10
_NOTICEABLE_SECONDS = 0.01
_PLAINLY_SLOW_SECONDS = 3
_LONGEST_CHARS = 3_200_000
_HUNG_SECONDS = 3
_HUNG_SECONDS_PER_CHAR = 4e-5


class Hung(BaseException):
    """Not an `Exception`, so that no catch-all takes it."""


def _interrupt(*_):
    raise Hung


def mutate(chance, target):
    text = chance.choice(target.seeds)
    for _ in range(chance.choice((1, 1, 2, 4, 8, 20))):
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice((0, 0, 1, 3, 10, 60))
        text = text[:start] + _fragment(chance, target) + text[end:]
    return text[: chance.randrange(len(text) + 1)] if chance.random() < 0.1 else text


def _fragment(chance, target):
    seed = chance.choice(target.seeds)
    start = chance.randrange(len(seed))
    stretch = seed[start : start + chance.choice((1, 5, 20, 80))]
    token, any_token = chance.choice(target.tokens), chance.choice(_ANY_TOKENS)
    return chance.choices((token, any_token, stretch, ""), (5, 3, 2, 1))[0]


def pattern(chance, target):
    """Parts of a long input: a head, then runs of two fragments, then a tail."""
    seed = chance.choice(target.seeds)
    at = chance.choice((0, *chance.choices(range(len(seed)), k=3)))
    first, second = (
        "".join(_fragment(chance, target)[:100] for _ in range(count))
        for count in (chance.randint(1, 3), chance.choice((0, 0, 1, 2)))
    )
    tail = chance.choice((seed[at:], seed[at:], "", "\0x"))
    return seed[:at] + _fragment(chance, target), first, second, tail


def lengthen(parts, size):
    head, first, second, tail = parts
    times = size // max(len(first + second), 1)
    return head + first * times + second * times + tail


def attempt(target, text):
    """The CPU seconds taken, and the exception if it is a fault."""
    started, fault = time.process_time(), None
    signal.setitimer(signal.ITIMER_VIRTUAL, _HUNG_SECONDS + len(text) * _HUNG_SECONDS_PER_CHAR)
    try:
        target.check(text)
    except TooLargeError:  # a stated limit: its time grows no further
        return 0, None
    except (Exception, Hung) as error:
        fault = None if is_fair(error) else error.__cause__ or error
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started, fault


def _place(fault):
    frames = traceback.extract_tb(fault.__traceback__)[::-1]
    frame = next((f for f in frames if "/web_tools/" in f.filename), frames[0])
    return f"{type(fault).__name__} at {frame.filename.rpartition('/')[2]}:{frame.lineno}"


def _shrunk(target, text, place):
    size, deadline = len(text) // 2, time.process_time() + 2
    while size and time.process_time() < deadline:
        for start in reversed(range(0, len(text), size)):
            shorter = text[:start] + text[start + size :]
            if (fault := attempt(target, shorter)[1]) and _place(fault) == place:
                text = shorter
        size //= 2
    return text


def _try_short(target, chance, findings):
    text = mutate(chance, target)
    if (fault := attempt(target, text)[1]) and (place := _place(fault)) not in findings:
        text = text if isinstance(fault, Hung) else _shrunk(target, text, place)
        findings[place] = f"{str(fault)[:200]}: {text[:600]!r}"


def _try_long(target, chance, findings):
    parts = pattern(chance, target)
    size = chance.choice(_LONG_CHARS) if target.timed else _UNTIMED_CHARS
    shown = f"{parts[0][-60:]!r} + {parts[1]!r} * n + {parts[2]!r} * n + {parts[3][:30]!r}"
    seconds, fault = attempt(target, lengthen(parts, size))
    # It must keep growing, since a busy machine makes single timings jump.
    while target.timed and not fault and seconds > _NOTICEABLE_SECONDS:
        size *= _GROWTH
        longer, fault = attempt(target, lengthen(parts, size))
        if fault or longer < seconds * _WORST_RATIO:
            break
        if longer > _PLAINLY_SLOW_SECONDS or size >= _LONGEST_CHARS:
            findings[f"{seconds:.2f} s grew to {longer:.2f} s for {size:,}"] = shown
            break
        seconds = longer
    if fault:
        findings.setdefault(_place(fault), f"{str(fault)[:200]}: {shown}")


def fuzz(target, seconds, seed):
    """How many short and long inputs were tried, and what was found."""
    findings, counts = {}, []
    for text in target.seeds:  # loads what the target imports
        with suppress(Exception):
            target.check(text)
    for step, share in ((_try_short, 1 - _LONG_SHARE), (_try_long, _LONG_SHARE)):
        chance, count = random.Random(seed), 0
        deadline = time.monotonic() + seconds * share
        while time.monotonic() < deadline:
            step(target, chance, findings)
            count += 1
        counts.append(count)
    return *counts, findings


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=120, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    tripwire.install()
    warnings.simplefilter("error")
    signal.signal(signal.SIGVTALRM, _interrupt)
    found = False
    for name in options.targets or TARGETS:
        short, long, findings = fuzz(TARGETS[name], options.seconds, options.seed)
        print(f"{name}: {short:,} short and {long:,} long inputs, {len(findings)} findings")
        for place, detail in findings.items():
            print(f"    {place}: {ascii(detail)[1:-1]}".replace("\\\\", "\\"))
        sys.stdout.flush()
        found |= bool(findings)
    sys.exit(1 if found or tripwire.trips else 0)
