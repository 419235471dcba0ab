"""The Reports page, and a report as any page shows it."""
