"""From a read question to candidate plans."""
