"""The one way from a person's own space to the team's: an offer, which a reviewer decides."""
