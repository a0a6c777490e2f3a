"""Making the vectors of citable passages. Unvetted text is never embedded."""

from collections.abc import Callable, Iterable, Iterator, Set
from itertools import batched
from typing import TYPE_CHECKING

from garner import forks
from garner.errors import ModelError
from garner.index import database, embedding, model_files
from garner.index.documents import PASSAGE_BITS
from garner.index.model_files import ModelFiles
from garner.index.vector_cache import VectorCache
from garner.rules.constitution import Actor, Tier

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.index.vector_table import VectorTable

STORED_AS = "<f2"

_BATCH = 64  # the most that an interrupt loses
_MADE_ON_THE_SPOT = 64
_EXCHANGED_AT_ONCE = 4096
_MANY_MISSING = "Many passages have no vector yet. `garner sync` makes them."
_BEING_MADE = "Many passages have no vector yet. The server's workers make them."
_DEAD_SHARE = 0.25  # kept because an undone edit or demotion brings its passages back
_DEAD_ALWAYS_KEPT = 32


def fill(
    space: Space, progress: Callable[[int, int], None] | None = None, stop: Callable[[], bool] | None = None
) -> None:
    """Make the missing vectors, downloading the model if need be. `progress` gets (made, wanted)."""
    files = model_files.fetch(embedding.current_model())
    cache = cache_for(space, files)
    cache.remove_other_models()
    _prune_common(space)
    _prune(space, cache)
    wanted = _wanted(space)
    _exchange(space, files, wanted.keys())
    missing = sorted(wanted[key] for key in wanted.keys() - cache.stored())
    made = len(wanted) - len(missing)
    if progress and missing:
        progress(made, len(wanted))
    for batch in _embed(space, files, missing):
        made += len(batch)
        if progress:
            progress(made, len(wanted))
        if stop and stop():
            return


def coverage(space: Space) -> tuple[int, int]:
    """How many vectors are made, and how many are wanted."""
    wanted = _wanted(space)
    files = model_files.find(embedding.current_model())
    if not files:
        return 0, len(wanted)
    elsewhere = space.store.common.vector_keys(embedding.fingerprint(files)) if space.store.common else set()
    return len(wanted.keys() & (cache_for(space, files).stored() | elsewhere)), len(wanted)


def _exchange(space: Space, files: ModelFiles, wanted: Set[bytes]) -> None:
    """Take what other nodes have made, and give them what they lack."""
    if common := space.store.common:
        cache = cache_for(space, files)
        here, there = cache.stored(), common.vector_keys(embedding.fingerprint(files))
        _take(space, files, (wanted & there) - here)
        for keys in batched((wanted & here) - there, _EXCHANGED_AT_ONCE, strict=False):
            _give(space, files, cache.get(keys))


def _take(space: Space, files: ModelFiles, keys: Set[bytes]) -> dict[bytes, bytes]:
    taken: dict[bytes, bytes] = {}
    if common := space.store.common:
        for some in batched(keys, _EXCHANGED_AT_ONCE, strict=False):
            taken |= common.vectors(embedding.fingerprint(files), some)
    if taken:
        cache_for(space, files).put(taken)
    return taken


def _give(space: Space, files: ModelFiles, made: dict[bytes, bytes]) -> None:
    if common := space.store.common:
        common.put_vectors(embedding.fingerprint(files), made, database.get(space.db, "cursor"))


def _embed(space: Space, files: ModelFiles, passages: list[int]) -> Iterator[dict[bytes, bytes]]:
    """Make these passages' vectors on all cores. Each batch is stored before it is yielded."""
    if not passages:
        return
    from concurrent.futures import ThreadPoolExecutor

    encoder = embedding.load(files)
    cache = cache_for(space, files)
    with ThreadPoolExecutor(forks.cores()) as pool:
        for start in range(0, len(passages), _BATCH):
            texts = _texts(space, passages[start : start + _BATCH])
            made = zip(texts, pool.map(encoder.passage, texts.values()), strict=True)
            batch = {key: vector.astype(STORED_AS).tobytes() for key, vector in made}
            cache.put(batch)
            _give(space, files, batch)
            yield batch


def _complete(space: Space, tier: Tier, files: ModelFiles) -> list[tuple[int, bytes]]:
    """Each passage's id and vector, in order. Makes a few that are missing, and refuses if many are."""
    cache = cache_for(space, files)
    refusal = ModelError(_BEING_MADE if space.store.common else _MANY_MISSING)
    # Each question comes here while a large vault's vectors are being made, so that refusal must be cheap.
    generation, count = space.cache.get(f"vectors wanted/{tier}", (None, 0))
    if generation == space.generation and _is_far_short(space, files, count):
        raise refusal
    rows = _passage_keys(space, tier)
    wanted = {key: passage for passage, key in rows}
    space.cache[f"vectors wanted/{tier}"] = space.generation, len(wanted)
    if _is_far_short(space, files, len(wanted)):
        raise refusal
    stored = cache.get(list(wanted))
    stored |= _take(space, files, wanted.keys() - stored.keys())
    missing = [passage for key, passage in wanted.items() if key not in stored]
    if len(missing) > _MADE_ON_THE_SPOT:
        raise refusal
    for batch in _embed(space, files, missing):
        stored |= batch
    if missing:
        _prune(space, cache)
    # A passage still lacks one only if another process has just removed it.
    return [(passage, stored[key]) for passage, key in rows if key in stored]


def _is_far_short(space: Space, files: ModelFiles, wanted: int) -> bool:
    least, common = wanted - _MADE_ON_THE_SPOT, space.store.common
    if least <= 0 or len(cache_for(space, files)) >= least:
        return False
    return not common or common.vector_count(embedding.fingerprint(files)) < least


def table(space: Space, tier: Tier, files: ModelFiles) -> VectorTable:
    """The tier's vectors as they are now."""
    version = (space.generation, embedding.fingerprint(files))
    known: tuple[object, VectorTable] | None = space.cache.get(f"vectors/{tier}")
    if known is None or known[0] != version:
        rows = _complete(space, tier, files)
        from garner.index.vector_table import VectorTable

        known = space.cache[f"vectors/{tier}"] = version, VectorTable(rows, embedding.load(files))
    return known[1]


def _prune(space: Space, cache: VectorCache) -> None:
    stored = cache.stored()  # first, so that what another process adds meanwhile isn't taken for dead
    cache.remove(_too_many_dead(space, stored))


def _prune_common(space: Space) -> None:
    if common := space.store.common:
        stored = common.vector_keys()
        space.refresh()
        common.remove_vectors(_too_many_dead(space, stored))


def _too_many_dead(space: Space, stored: set[bytes]) -> set[bytes]:
    wanted = _wanted(space)
    dead = stored - wanted.keys()
    return dead if len(dead) > max(len(wanted) * _DEAD_SHARE, _DEAD_ALWAYS_KEPT) else set()


def cache_for(space: Space, files: ModelFiles) -> VectorCache:
    return VectorCache(space.local, embedding.fingerprint(files))


def _passage_keys(space: Space, tier: Tier) -> list[tuple[int, bytes]]:
    """The id and vector key of each passage, in order of id."""
    return space.db.execute(
        f"""SELECT p.id, p.vector_key FROM documents d CROSS JOIN passages p
        ON p.id >= d.id << {PASSAGE_BITS} AND p.id < (d.id + 1) << {PASSAGE_BITS}
        WHERE d.tier = ? ORDER BY d.id, p.id""",
        (tier,),
    ).fetchall()


def _wanted(space: Space) -> dict[bytes, int]:
    """Each key that needs a vector, with a passage that has it."""
    return {key: passage for tier in Actor().citable_tiers for passage, key in _passage_keys(space, tier)}


def _texts(space: Space, passages: Iterable[int]) -> dict[bytes, str]:
    from garner.index.prose import in_context

    rows = space.db.execute(
        f"""SELECT p.vector_key, d.title, p.heading, p.text
        FROM passages p JOIN documents d ON d.id = p.id >> {PASSAGE_BITS}
        WHERE p.id IN ({",".join(map(str, passages))}) ORDER BY length(p.text) DESC"""
    )
    return {key: in_context(title, heading, text) for key, title, heading, text in rows}
