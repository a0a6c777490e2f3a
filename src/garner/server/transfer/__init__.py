"""Moving a vault onto the server, and a space back into a folder."""

from garner.server.transfer.exporting import export_archive, export_folder

__all__ = ["export_archive", "export_folder"]
