"""The mechanical steps. Each has `run(visit)`, and finds nothing to do in what it has done."""

from garner.upkeep.tend.steps import completions, contradictions, dormant, finished, inferences, links, marks, plans

# Those that move lines come last, so that the others can go by the line numbers of lint's findings.
STEPS = (
    marks.run,
    links.run,
    contradictions.run,
    completions.run,
    plans.run,
    inferences.run,
    finished.run,
    dormant.run,
)
