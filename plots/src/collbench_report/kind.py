"""What sort of algorithm a variant is: the `kind` column of a result file."""

from enum import Enum


class Kind(Enum):
    """In the order of a legend."""

    SPEED_AWARE = "speed-aware"
    SHARED_MEMORY = "shared-memory"
    AUTOMATIC = "automatic"
    TEXTBOOK = "textbook"
    LIBRARY_FORCED = "library-forced"
    LIBRARY = "library"
