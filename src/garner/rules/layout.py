"""Where Garner's own files are. Apart from the constitution, so that a scan can start before msgspec loads."""

GARNER_FOLDER = "_garner"
FAILING_CHECKS = "failing-checks"  # in a space's local folder
SKILL_INSTALLS = "skill-installs.json"  # there too, while any host is kept supplied with skills
