"""Judging a candidate answer: IsSup and IsUse."""
