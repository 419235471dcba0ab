"""The mirror's schema, the legal paths through it, and the model that picks one."""
