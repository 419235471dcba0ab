"""The formats that name their own fields: OFX, CAMT and the entries of an importer."""
