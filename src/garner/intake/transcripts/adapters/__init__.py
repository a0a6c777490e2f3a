"""One module for each host, shaped like `events.Adapter`. `logs.py` lists them."""
