"""How exactly reconciling finds planted differences, and how its time grows."""
