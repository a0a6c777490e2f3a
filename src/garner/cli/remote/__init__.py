"""The command line against a team's server. Nothing here is loaded for a vault in a folder."""
