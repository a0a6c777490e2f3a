"""Seeded damage to sample files. FUZZ_ROUNDS=50 runs fifty times as many, and FUZZ_SEED other ones."""

import json
import os
import random
import re

_PIECES = [
    *"\n\r\t \"'`\\,;:=#%&*!?|<>[]{}()-_.@/^~$+0\0\x0c\x85\xa0\u2028\ufeffé预İſ²٣😀",
    *("\n\n", "\n ", "\r\n", "---\n", "[[", "]]", "%%", "<!--", "-->", "```", "- ", "> ", ": ", "=?", "?=", "\\u"),
    *("99999999999999999999", "-1", "00010101", "99991231", "0000", "1e999", "null", "&a ", "*a", "!!", "\\ud800"),
]
_VALUES = [
    None,
    True,
    -1,
    2**63,
    10**30,
    9.0,
    1e308,
    "",
    "\0",
    "\ud800",
    "0001-01-01",
    "9999-12-31T23:59",
    [],
    {},
    [[]],
]


def _rounds(count):
    chance = random.Random(os.environ.get("FUZZ_SEED", "0"))
    return (chance for _ in range(count * int(os.environ.get("FUZZ_ROUNDS", "1"))))


def mutants(text, count):
    """With words and marks cut, repeated, swapped and added."""
    for chance in _rounds(count):
        tokens = re.findall(r"\w+|.", text, re.DOTALL)
        for _ in range(chance.randint(1, 4)):
            at, other = chance.randint(0, len(tokens)), chance.randint(0, len(tokens))
            new = chance.choice([[], [chance.choice(_PIECES)], tokens[other : other + chance.randint(1, 9)]])
            tokens[at : at + chance.choice([0, 0, 1, 1, 5])] = new
        yield "".join(tokens)


def drifted(text, count, is_lines):
    """Still JSON, but with values of other kinds."""
    for chance in _rounds(count):
        records = [json.loads(part) for part in (text.splitlines() if is_lines else [text])]
        for holder, key in chance.sample(list(_places(records)), 2):
            holder[key] = chance.choice(_VALUES)
        yield "".join(json.dumps(record) + "\n" for record in records)


def _places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])
