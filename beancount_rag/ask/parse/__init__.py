"""From words to query trees."""
