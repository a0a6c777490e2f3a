"""A sync service at its worst: one file at a time, in any order, sometimes only half-way.

Like Syncthing, it keeps a version vector for each file. Of two edits that didn't know of each other, every machine
picks the same winner and keeps the other as a conflict copy, and an edit beats a deletion.
"""

import hashlib
from collections import Counter
from pathlib import PurePosixPath
from typing import NamedTuple


class Version(NamedTuple):
    clock: Counter
    data: bytes | None

    def is_news_to(self, other):
        return not self.clock <= other.clock or (self.clock == other.clock and self.data != other.data)


class Replica:
    def __init__(self, root):
        self.root = root
        self.versions = {}
        self._left = {}  # what the service last saw or put on the disk, which may be half a file

    def scan(self):
        files = (file for file in self.root.rglob("*") if file.is_file())
        present = {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}
        for path in {*present, *self._left}:
            if (data := present.get(path)) != self._left.get(path):
                self.versions[path] = Version(self.version(path).clock + Counter([self.root]), data)
                self._left[path] = data

    def version(self, path):
        return self.versions.get(path, Version(Counter(), None))

    def lacks(self, other):
        return sorted(path for path, theirs in other.versions.items() if theirs.is_news_to(self.version(path)))

    def receive(self, path, theirs):
        ours = self.version(path)
        if not ours.clock < theirs.clock:
            rivals = sorted({data for data in (ours.data, theirs.data) if data is not None}, key=_digest)
            bump = Counter([self.root] * (ours.data != theirs.data))
            theirs = Version((ours.clock | theirs.clock) + bump, rivals[0] if rivals else None)
            for loser in rivals[1:]:
                name = PurePosixPath(path)
                copy = str(name.with_stem(f"{name.stem}.sync-conflict-20270102-101500-{_digest(loser)}"))
                self.receive(copy, Version(self.version(copy).clock + Counter([self.root]), loser))
        self.versions[path] = theirs
        self.put(path, theirs.data)

    def put(self, path, data):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.unlink(missing_ok=True) if data is None else file.write_bytes(data)
        self._left[path] = data

    def is_whole(self, path):
        return self._left.get(path) == self.version(path).data


def _digest(data):
    return hashlib.sha256(data).hexdigest()[:7].upper()


class Network:
    def __init__(self, roots, random):
        self.replicas = [Replica(root) for root in roots]
        self._random = random

    def trickle(self, share):
        """Some of what one machine has reaches another."""
        source, target = self._random.sample(self._scanned(), 2)
        for path in target.lacks(source):
            luck, theirs = self._random.random(), source.version(path)
            if luck < share:
                target.receive(path, theirs)
            elif luck < share + 0.1 and theirs.data and target.version(path).clock <= theirs.clock:
                cut = int(self._random.random() * len(theirs.data))
                target.put(path, theirs.data[:cut] if self._random.random() < 0.7 else None)

    def settle(self):
        """Everything arrives. Returns whether anything had to."""
        replicas, moved = self._scanned(), False
        while due := [(s, t, path) for s in replicas for t in replicas for path in t.lacks(s)]:
            moved = True
            for source, target, path in due:
                if source.version(path).is_news_to(target.version(path)):
                    target.receive(path, source.version(path))
        return moved

    def _scanned(self):
        for replica in self.replicas:
            replica.scan()
        return self.replicas
