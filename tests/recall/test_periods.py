from datetime import date

import pytest

from garner.recall import periods

WEDNESDAY = date(2027, 1, 6)


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("What broke yesterday?", "2027-01-05", "2027-01-05"),
        ("Who called last Wednesday?", "2026-12-30", "2026-12-30"),
        ("What did I cook last week?", "2026-12-28", "2027-01-03"),
        ("plans last weekend", "2027-01-02", "2027-01-03"),
        ("bills last month", "2026-12-01", "2026-12-31"),
        ("in the past two weeks", "2026-12-23", "2027-01-06"),
        ("3 days ago", "2027-01-03", "2027-01-03"),
        ("trips in May 2023", "2023-05-01", "2023-05-31"),
        ("trips in March", "2026-03-01", "2026-03-31"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("on Feb 3rd 2024", "2024-02-03", "2024-02-03"),
        ("2024-02-29", "2024-02-29", "2024-02-29"),
        ("during 2021", "2021-01-01", "2021-12-31"),
        ("between August 11 and August 15 2023", "2023-08-11", "2023-08-15"),
        ("from November 2022 to February", "2022-11-01", "2023-02-28"),
        ("from December to March 2024", "2023-12-01", "2024-03-31"),
        ("from 2024-02-01 until 2024-02-09", "2024-02-01", "2024-02-09"),
        ("letters from May and Ada in 2021", "2021-01-01", "2021-12-31"),
        ("the second week of November 2023", "2023-11-08", "2023-11-14"),
        ("the last week of August", "2026-08-25", "2026-08-31"),
    ],
)
def test_periods_are_counted_from_today(question, first, last):
    period = periods.find(question, WEDNESDAY)
    assert (str(period.first), str(period.last)) == (first, last)


@pytest.mark.parametrize("question", ["May I park here?", "2031-02-30", "port 2020", "the last straw"])
def test_other_words_name_no_period(question):
    assert periods.find(question, WEDNESDAY) is None
