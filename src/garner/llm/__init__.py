"""The one governed way to a language model, and the ledger of what it cost."""
