"""Three machines at work on one vault while its files sync badly. GARNER_SEEDS=200 runs more histories."""

import contextlib
import itertools
import json
import os
import random
import re
from collections import Counter
from datetime import date

import pytest
from import_samples import mail
from machines.network import Network
from support import CONTRACT, Vault, claims, stored

from garner import Brain
from garner.errors import InputError, JournalError, NotFoundError, PolicyError, StaleError, VaultError
from garner.upkeep.conflicts import Doubt

NOTES = ("Wiki/Glaze.md", "Wiki/Clay.md", "Log.md", "Rules.md")
PEOPLE = ("Ada", "Sam", "Kit")
WAITING_FOR_SYNC = (JournalError, PolicyError, VaultError)
ACTS = ("capture", "append", "append", "append", "reword", "adopt", "demote", "remember", "remember", "ingest")
ACTS += ("propose", "decide", "forget", "reconcile", "reconcile", "dream", "dream", "sign")


def words(anything):
    """Each text has a word of its own. Its first letter tells: captured, mailed, written, remembered, proposed,
    signed or typed to an agent."""
    return re.findall(r"[cmwrpst]\d{4}x", anything if isinstance(anything, str) else repr(anything))


def logged(word):
    common = {"sessionId": "s", "cwd": "/work/studio", "timestamp": f"{date.today()}T10:00:00Z"}
    said = {"user": f"We decided to fire the kiln with {word} from now on.", "assistant": "Noted."}
    lines = ({**common, "type": role, "uuid": role + word, "message": {"content": said[role]}} for role in said)
    return "".join(json.dumps(line) + "\n" for line in lines)


class Machine:
    def __init__(self, folder):
        self.vault, self.home = Vault(folder / "vault"), folder / "home"
        self.forgotten = set()  # by this machine, or known to it since all files last arrived
        self._brain = None

    @property
    def brain(self):
        os.environ["GARNER_HOME"] = str(self.home)
        self._brain = self._brain or self.vault.open()
        return self._brain

    def notes(self):
        return {path: data.decode(errors="replace") for path, (data, _) in self.vault.snapshot().items()}

    def text(self):
        return "\n".join(self.notes().values())

    def served(self):
        hits = self.brain.search("kiln", keyword=True, limit=100).hits
        return sorted((hit.path, hit.text) for hit in hits), [claims(self.brain, name) for name in PEOPLE]


class World:
    def __init__(self, folder, seed):
        self.random, self.folder, self.serial = random.Random(seed), folder, itertools.count(1000)
        self.machines = [Machine(folder / name) for name in "abc"]
        self.network = Network([machine.vault.path for machine in self.machines], self.random)
        self.vetted, self.written, self.replaced, self.told, self.forgotten = set(), set(), set(), set(), set()
        self.mails = [self.word("m") for _ in range(4)]
        self.turns, self.staged = [], set()
        os.environ["GARNER_HOME"] = str(self.machines[0].home)
        Brain.init(self.machines[0].vault.path).close()
        for path in NOTES:
            self.machines[0].vault.write(path, CONTRACT * (path == "Rules.md") + f"# {path[:-3]}\n{self.line(path)}")
        self.network.settle()

    def word(self, letter):
        return f"{letter}{next(self.serial)}x"

    def line(self, path):
        self.written.add(word := self.word("w"))
        if path == "Rules.md":
            self.vetted.add(word)
        return f"\n{word} kiln {' '.join(str(self.random.randrange(10**6)) for _ in range(3))}.\n"

    def whole_note(self, machine):
        """Nobody edits a note that is visibly half there."""
        replica = self.network.replicas[self.machines.index(machine)]
        return self.random.choice([path for path in NOTES if replica.is_whole(path)] or [None])

    def capture(self, machine):
        machine.brain.capture(f"kiln {(word := self.word('c'))}")
        self.written.add(word)

    def append(self, machine):
        if path := self.whole_note(machine):
            machine.vault.append(path, self.line(path))

    def reword(self, machine):
        if path := self.whole_note(machine):
            old = re.search(r"\nw\d+x.*\n", text := machine.vault.read(path))[0]
            machine.vault.write(path, text.replace(old, self.line(path)))
            self.replaced.update(words(old))

    def adopt(self, machine):
        if path := self.whole_note(machine):
            machine.brain.adopt(path)
            self.vetted.update(words(machine.vault.read(path)))

    def demote(self, machine):
        if path := self.whole_note(machine):
            machine.brain.demote(path)
            assert path not in dict(machine.served()[0])

    def remember(self, machine):
        self.vetted.add(word := self.word("r"))
        machine.brain.remember(self.random.choice(PEOPLE), "likes", f"kiln {word}")
        self.told.add(word)

    def ingest(self, machine):
        """The same few mails, so that machines import them in ignorance of each other."""
        word, trust = self.random.choice(self.mails), self.random.random() < 0.5
        (file := self.folder / "mail.eml").write_text(mail(f"The kiln is {word}.", f"Kiln {word}"))
        machine.brain.ingest(file, trust=trust)
        if trust:
            self.vetted.add(word)
            self.told.add(word)

    def propose(self, machine):
        word = self.word("p")
        note = machine.brain.capture(quote := f"Ada owns {word}")
        self.written.add(word)
        machine.brain.propose("Ada", "owns", word, evidence=note.path, quote=quote)

    def sign(self, machine):
        if path := self.whole_note(machine):
            machine.brain.capture(f"kiln {(word := self.word('s'))}", to=path, author="Codex")
            self.written.add(word)

    def dream(self, machine):
        """One conversation that goes on growing, and whose log every machine can read."""
        if not self.turns or self.random.random() < 0.5:
            self.turns.append(self.word("t"))
        (file := self.folder / "talk.jsonl").write_text("".join(map(logged, self.turns)))
        machine.brain.dream(file)
        self.staged.update(self.turns)

    def decide(self, machine, last=False):
        for card in sorted(machine.brain.review().cards, key=lambda card: card.id)[: None if last else 2]:
            if Doubt.SAME in card.why and not last:
                continue
            before, machine_words = machine.notes(), set(words(machine.text()))
            if self.random.random() < 0.6:
                self.vetted.update(words(card.text) if card.kind != "conflict" else ())
                with contextlib.suppress(NotFoundError):  # the card before it changed its note
                    machine.brain.approve(card)
            else:
                with contextlib.suppress(NotFoundError):
                    machine.brain.reject(card)
            self.replaced.update(machine_words - set(words(machine.text())))
            if card.kind == "conflict":  # a person's choice of side drops the other, whoever else holds it
                sides = [set(words(before.get(card.change[side], ""))) for side in ("path", "copy")]
                self.replaced.update((sides[0] | sides[1]) - set(words(machine.notes().get(card.change["path"], ""))))

    def forget(self, machine):
        if known := sorted((self.told | self.staged) - self.forgotten):
            machine.brain.forget(word := self.random.choice(known), subject=True)
            self.forgotten.add(word)
            machine.forgotten.add(word)

    def reconcile(self, machine):
        before = set(words(machine.served()))
        machine.brain.reconcile()
        assert set(words(machine.served())) == before

    def step(self):
        machine = self.random.choice(self.machines)
        with contextlib.suppress(*WAITING_FOR_SYNC):
            with contextlib.suppress(InputError, StaleError):
                getattr(self, self.random.choice(ACTS))(machine)
            self.check(machine)
        for _ in range(self.random.randrange(3)):
            self.network.trickle(self.random.choice((0.3, 0.6, 0.9)))

    def check(self, machine):
        served = machine.served()
        in_notes = set(words(machine.text()))  # forgetting leaves a person's files to them
        assert set(words(served)) <= self.vetted - (machine.forgotten - in_notes)
        assert not [path for path, _ in served[0] if "sync-conflict" in path]

    def settle(self):
        """All three merge at once, as their nightly runs would. Then one person decides what is left."""
        for turn in itertools.count():
            assert turn < 30, "The machines keep writing."
            if not self.network.settle() and turn > 2:
                return
            for machine in self.machines:
                machine.forgotten = self.forgotten
                self.reconcile(machine)
                self.check(machine)
            if turn > 0:
                self.network.settle()
                self.decide(self.machines[0], last=True)

    def state(self, machine):
        brain = machine.brain
        history = sorted((entry.id, entry.undone) for entry in brain.log(limit=10**6))
        return machine.notes(), machine.served(), brain.review().cards, history, brain.doctor().healthy


@pytest.mark.parametrize("seed", range(int(os.environ.get("GARNER_SEEDS", 3))))
def test_three_homes_converge_with_nothing_lost_or_doubled(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(os, "urandom", random.Random(seed).randbytes)  # ids name the files, and so order their syncing
    world = World(tmp_path, seed)
    for _ in range(50):
        world.step()
    world.settle()

    newcomer = Machine(tmp_path / "a")
    newcomer.home = tmp_path / "a fresh home"
    states = [world.state(machine) for machine in (*world.machines, newcomer)]
    assert all(state == states[0] for state in states)
    assert not world.network.settle()

    notes, (hits, pages), cards, _, healthy = states[0]
    assert healthy and not cards and not [path for path in notes if "sync-conflict" in path]
    kept = Counter(word for text in notes.values() for line in text.split("\n") for word in set(words(line)))
    assert world.written - world.replaced <= set(kept)
    assert not [word for word, times in kept.items() if times > 1]
    assert world.told - world.forgotten <= set(words((hits, pages)))
    for served in (hits, pages):
        assert set(Counter(word for part in served for word in set(words(part))).values()) <= {1}
    for machine in (*world.machines, newcomer):
        assert not world.forgotten.intersection(words(list(stored(machine.vault).values())))
        machine.brain.close()
