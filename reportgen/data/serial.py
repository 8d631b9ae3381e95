"""Dates as Excel counts them: days since 30 December 1899, with the time as a fraction."""

from datetime import datetime, timedelta

EPOCH = datetime(1899, 12, 30)
UNIX_EPOCH = 25569
SECONDS_A_DAY = 86400


def date_text(serial: float) -> str:
    """ISO form, without the parts that are zero."""
    moment = EPOCH + timedelta(seconds=round(float(serial) * SECONDS_A_DAY))
    time = moment.time().isoformat("seconds" if moment.second else "minutes")
    if 0 <= serial < 1:
        return time
    return moment.date().isoformat() + ("" if time == "00:00" else f" {time}")
