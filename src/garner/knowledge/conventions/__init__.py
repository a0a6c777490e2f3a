"""How notes state facts. Each convention is a module with `read(source)`; the rest is what they share."""
