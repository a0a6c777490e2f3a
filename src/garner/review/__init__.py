"""The decisions of a person: what crosses the gate, and taking that back."""
