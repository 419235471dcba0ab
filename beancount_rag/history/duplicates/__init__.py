"""Whether two entries are one payment booked twice."""
