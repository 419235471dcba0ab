"""Reports composed of queries: the period in review, tax time and the months ahead."""
