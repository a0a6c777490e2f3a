"""Reports: Markdown with charts, kept as records and rendered to HTML or PDF."""

# Each subject and its module, imported only when it is asked for. The module has
# `markdown(space: Space, actor: Actor, since: date | None, until: date | None) -> str`, written with `writing`.
SUBJECTS = {
    "health": "garner.learning.health.report",
    "weekly": "garner.learning.digest.report",
    "spend": "garner.learning.reports.spend",
}
