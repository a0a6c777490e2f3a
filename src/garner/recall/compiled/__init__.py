"""Answering from compiled pages. Every word of a question must be accounted for, or nothing is answered."""
