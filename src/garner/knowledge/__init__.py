"""Facts, entities, claims, and the pages that code compiles from them."""
