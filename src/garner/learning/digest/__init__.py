"""Each day's digest, the suggestions that come of the days, the weekly view, and the messages that carry them."""
