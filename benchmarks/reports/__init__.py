"""The reports against Fava and beanquery, and their speed."""
