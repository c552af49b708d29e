"""Times of acquisition, as products write them."""

import re
from datetime import datetime, timedelta, timezone

# 2022-04-13T15:07:59.024Z, 2022-04-13 17:07:59+02:00, 20220413T150759 and 20220413150759.
_TIME = re.compile(
    r"(?<!\d)(\d{4})-?(\d\d)-?(\d\d)[T ]?(\d\d):?(\d\d):?(\d\d)(?:\.\d+)?"
    r"(?:([+-]\d\d):(\d\d))?(?!\d)",
    re.IGNORECASE,
)


def parse_time(text: str | None) -> datetime | None:
    """The first time in a text, in UTC and to the second."""
    match = _TIME.search(text or "")
    if match is None:
        return None
    *fields, hours, minutes = match.groups("0")
    year, month, day, hour, minute, second = map(int, fields)
    ahead = timedelta(hours=int(hours), minutes=int(minutes) * (-1 if hours[0] == "-" else 1))
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc) - ahead
    except (ValueError, OverflowError):
        return None  # digits, but no date
