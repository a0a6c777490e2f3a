import pytest

from garner.markdown.dates import date_in_name, read_date


@pytest.mark.parametrize(
    "path", ["a/2027-01-02 x.md", "2027_01_02.md", "20270102.md", "202701020136.md", "2027/01/02.md"]
)
def test_dated_names(path):
    assert date_in_name(path) == "2027-01-02"


@pytest.mark.parametrize("path", ["2027-01-02/x.md", "2027-02-30.md", "order 9920270102.md", "v1.2.3.md"])
def test_undated_names(path):
    assert date_in_name(path) is None


@pytest.mark.parametrize(
    "value",
    [
        *("2027-01-22T10:30:00Z", "[[2027-01-22]]", "[[Daily/2027-01-22|then]]", "2027/1/22", "22.01.2027"),
        *("01/22/2027", "Friday, January 22, 2027", "[[Jan 22nd, 2027]]", "22 Jan 2027", "2027年1月22日"),
    ],
)
def test_dates(value):
    assert read_date(value) == "2027-01-22"


@pytest.mark.parametrize("value", ["01/02/2024", "2031-02-30", "2027", "{{date}}", "not 2027-01-02", ""])
def test_not_dates(value):
    assert read_date(value) is None
