"""The kinds of check. Each is a function that returns if the check holds, listed with its wording in `language`."""
