"""Dates as Excel counts them: days since 30 December 1899, with the time as a fraction."""

from datetime import datetime, timedelta

EPOCH = datetime(1899, 12, 30)
UNIX_EPOCH = 25569
SPSS_EPOCH = -115_859  # 14 October 1582, from which SPSS counts seconds
SECONDS_A_DAY = 86400
# A longer span of hours, in days, is a date that its cell shows only the time of.
LONGEST_DURATION = 20_000
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def month_text(serial: float) -> str:
    """ "Mar 2012", whatever the computer's language."""
    day = EPOCH + timedelta(days=float(serial))
    return f"{MONTHS[day.month - 1][:3].title()} {day.year}"


def quarter_text(serial: float) -> str:
    """ "2012 Q2" for a calendar quarter's first day, and the month of any other."""
    day = EPOCH + timedelta(days=float(serial))
    is_first = day.day == 1 and day.month % 3 == 1
    return f"{day.year} Q{day.month // 3 + 1}" if is_first else month_text(serial)


def day_text(serial: float) -> str:
    """ "1 Mar 2012"."""
    return f"{(EPOCH + timedelta(days=serial)).day} {month_text(serial)}"


def date_text(serial: float, is_time: bool = False) -> str:
    """ISO form, without the parts that are zero. A time may pass 24 hours, or be negative."""
    seconds = round(float(serial) * SECONDS_A_DAY)
    moment = EPOCH + timedelta(seconds=abs(seconds) if is_time else seconds)
    time = moment.time().isoformat("seconds" if moment.second else "minutes")
    if is_time or 0 <= serial < 1:
        return f"{'-' if seconds < 0 else ''}{abs(seconds) // 3600:02}{time[2:]}"
    return moment.date().isoformat() + ("" if time == "00:00" else f" {time}")
