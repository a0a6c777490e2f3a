"""The parts of `Brain`, by subject.

Each method imports what it needs, because a new process must answer before a person notices the wait.
"""
