"""The arguments that several tools take."""

from datetime import date
from typing import Annotated

from pydantic import Field

Today = Annotated[
    date | None,
    Field(description='The day that "last month" counts from, as YYYY-MM-DD. Default: today.'),
]
Offset = Annotated[int, Field(ge=0, description="Where the page begins, as the last result said.")]
EntryLimit = Annotated[int, Field(ge=0, le=100, description="How many entries to cite.")]
Sentence = Annotated[str, Field(description='Such as "paid Lyft 12.40 from checking yesterday".')]
