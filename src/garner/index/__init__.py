"""All that is derived from a store, and the gate that decides what may be cited."""
