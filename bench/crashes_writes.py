"""The writes that `crashes` interrupts. Each has words of its own, and effects that must come all together."""

from pathlib import Path

from garner import Brain
from garner.upkeep.promotion import Promotion

SCRIBBLE = "scribble"  # in all text that nobody vets
_CONTRACT = "---\ntype: permanent\nsummary: It is settled this way.\nsource: the manual\n---\n"


def cited(brain: Brain, word: str) -> set[str]:
    return {hit.path for hit in brain.search(word, keyword=True, limit=100).hits if word in hit.text}


class Write:
    name: str

    def __init__(self, vault: Path, number: int, keyword: bool) -> None:
        self.vault, self.number, self.keyword = vault, number, keyword
        self.word = f"zq{number:04}x"

    def __str__(self) -> str:
        return f"{self.name} {self.word}"

    def prepare(self, brain: Brain) -> None:
        pass

    def act(self, brain: Brain) -> None:
        raise NotImplementedError

    def effects(self, brain: Brain) -> list[bool]:
        raise NotImplementedError

    def keeps_what_was_there(self, brain: Brain) -> bool:
        return True

    def put(self, path: str, text: str) -> None:
        (self.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (self.vault / path).write_text(text)

    def is_logged(self, brain: Brain, action: str) -> bool:
        return any(self.word in entry.description for entry in brain.log(limit=1000, action=action))


class Capture(Write):
    name = "capture"

    def act(self, brain: Brain) -> None:
        brain.capture(f"{self.word} is a {SCRIBBLE}")

    def effects(self, brain: Brain) -> list[bool]:
        notes = self.vault.glob(f"Inbox/*{self.word}*")
        return [any(note.read_text().endswith(f"{SCRIBBLE}\n") for note in notes), self.is_logged(brain, "capture")]


class Remember(Write):
    name = "remember"

    def act(self, brain: Brain) -> None:
        brain.remember("Ada", "likes", self.word)

    def effects(self, brain: Brain) -> list[bool]:
        claims = brain.page("Ada").claims if any(page.name == "Ada" for page in brain.pages(stubs=True)) else []
        return [bool(cited(brain, self.word)), any(claim.value == self.word for claim in claims)]


class Adopt(Write):
    name = "adopt"

    def prepare(self, brain: Brain) -> None:
        for part in "abc":
            self.put(f"{self.word}/{part}.md", f"Shelf {part} holds {self.word}.\n\nA {SCRIBBLE} (speculation)\n")

    def act(self, brain: Brain) -> None:
        brain.adopt(self.word)

    def effects(self, brain: Brain) -> list[bool]:
        return [f"{self.word}/{part}.md" in cited(brain, self.word) for part in "abc"]


class Approve(Write):
    """Of a card that writes a file too."""

    name = "approve"

    def prepare(self, brain: Brain) -> None:
        brain.propose_skill(f"---\nname: {self.word}\ndescription: How to do {self.word}.\n---\n\nOpen the vent.\n")

    def _cards(self, brain: Brain) -> list:
        return [card for card in brain.review().cards if self.word in card.title]

    def act(self, brain: Brain) -> None:
        brain.approve(self._cards(brain))

    def effects(self, brain: Brain) -> list[bool]:
        is_served = any(skill.name == self.word for skill in brain.skills())
        return [is_served, (self.vault / f"_garner/skills/{self.word}/SKILL.md").exists(), not self._cards(brain)]


class Promote(Write):
    name = "promote"

    def prepare(self, brain: Brain) -> None:
        self.put(f"Inbox/{self.word}.md", f"The code is {self.word}.\n")
        for part in "ab":
            self.put(f"Links/{part}{self.number}.md", f"Door {part} has {self.word} [here](../Inbox/{self.word}.md).\n")
        brain.adopt([f"Links/{part}{self.number}.md" for part in "ab"])

    def act(self, brain: Brain) -> None:
        brain.promote(f"Inbox/{self.word}.md", Promotion(summary="The code is settled.", source="me", folder="Notes"))

    def effects(self, brain: Brain) -> list[bool]:
        mended = ["Inbox" not in (self.vault / f"Links/{part}{self.number}.md").read_text() for part in "ab"]
        moved = [
            f"Notes/{self.word}.md" in cited(brain, self.word),
            not (self.vault / f"Inbox/{self.word}.md").exists(),
        ]
        return [*moved, *mended, self.is_logged(brain, "promote")]

    def keeps_what_was_there(self, brain: Brain) -> bool:
        return {f"Links/{part}{self.number}.md" for part in "ab"} <= cited(brain, self.word)


class Ingest(Write):
    name = "ingest"

    def prepare(self, brain: Brain) -> None:
        for sender, body in (("ada", self.word), ("noor", f"{self.word} {SCRIBBLE}")):
            head = f"From: {sender}@example.org\nSubject: {self.word}\nDate: Mon, 2 Nov 2026 10:00:00 +0000"
            self.put(f"../mail/{self.word}/{sender}.eml", f"{head}\n\nThe code is {body}.\n")

    def act(self, brain: Brain) -> None:
        brain.ingest(self.vault.parent / "mail" / self.word, trust=True, sender="ada@example.org")

    def effects(self, brain: Brain) -> list[bool]:
        waiting = brain.search(self.word, keyword=True, unvetted=True).hits
        return [bool(cited(brain, self.word)), any(f"{self.word} {SCRIBBLE}" in hit.text for hit in waiting)]


class Forget(Write):
    name = "forget"

    def prepare(self, brain: Brain) -> None:
        brain.remember(f"Gate {self.number}", "code", self.word)
        brain.remember(f"Gate {self.number}", "colour", f"kept{self.number}x")

    def act(self, brain: Brain) -> None:
        brain.forget(self.word, subject=True)

    def effects(self, brain: Brain) -> list[bool]:
        # Not by searching for the word, which the record of questions would then hold.
        is_served = any(claim.value == self.word for claim in brain.page(f"Gate {self.number}").claims)
        files = (file for file in self.vault.parent.rglob("*") if file.is_file())
        return [not is_served, not any(self.word.encode() in file.read_bytes() for file in files)]

    def keeps_what_was_there(self, brain: Brain) -> bool:
        return bool(cited(brain, f"kept{self.number}x"))


class Sync(Write):
    """With notes to index and a conflict copy to merge."""

    name = "sync"

    def act(self, brain: Brain) -> None:
        brain.sync(keyword=self.keyword, reconcile=True)

    def prepare(self, brain: Brain) -> None:
        for part in range(8):
            self.put(f"{self.word}/{part}.md", f"{_CONTRACT}Jar {part} holds {self.word}.\n")
        self.put(f"{self.word}/Log.md", f"Day one\n\nA {SCRIBBLE} on the boiler\n")
        self.put(self._copy, f"Day one\n\nSomeone else left this {SCRIBBLE} about tiles\n")

    @property
    def _copy(self) -> str:
        return f"{self.word}/Log.sync-conflict-20261102-100000-ABCDEFG.md"

    def effects(self, brain: Brain) -> list[bool]:
        is_merged = "tiles" in (self.vault / f"{self.word}/Log.md").read_text()
        return [is_merged, not (self.vault / self._copy).exists(), self.is_logged(brain, "reconcile")]

    def keeps_what_was_there(self, brain: Brain) -> bool:
        return len(cited(brain, self.word)) == 8


WRITES = (Capture, Remember, Adopt, Approve, Promote, Ingest, Forget, Sync)
