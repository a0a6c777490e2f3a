"""The pages that a server adds to the web app."""
