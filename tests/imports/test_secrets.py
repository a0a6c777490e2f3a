import pytest

from garner.rules.secrets import redact

FAKE = "FAKE0fake1FAKE2fake3FAKE4"
BEGIN, END = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"use {prefix}{FAKE} here", "use [redacted] here") for prefix in ("sk-ant-", "sk_live_", "ghp_", "xoxb-")),
        ("id AKIA" + "FAKE" * 4, "id [redacted]"),
        (f"eyJ{FAKE}.eyJ{FAKE}.{FAKE}", "[redacted]"),
        (f"a\n{BEGIN}\n{FAKE}\nab==\n{END}\nb", "a\n[redacted]\nb"),
        (f"{BEGIN}\n{FAKE}\n\nThat was cut off.", "[redacted]\n\nThat was cut off."),
        ("postgres://u:FAKE@pw1@db.invalid/x", "postgres://u:[redacted]@db.invalid/x"),
        (f"https://a.invalid/?token={FAKE}&page=2", "https://a.invalid/?token=[redacted]&page=2"),
        (f"Authorization: Bearer {FAKE}", "Authorization: Bearer [redacted]"),
        ("DB_PASSWORD=tulip make", "DB_PASSWORD=[redacted] make"),
        ('{"password": "two words"}', '{"password": "[redacted]"}'),
        ("**Password:** tulip\nBye", "**Password:** [redacted]\nBye"),
        ("The wifi password is tulip42.", "The wifi password is [redacted]."),
    ],
)
def test_a_secret_goes_and_its_label_stays(text, expected):
    assert redact(text) == redact(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "reset your password monthly",
        "The password is required.",
        "Password: ask Sam for it",
        "The secret: patience.",
        "max_token=4096 and password=${DB_PASSWORD}",
        "http://example.org:8080/a@b and commit 9345c2b0aa11bb22cc33dd44ee55ff6677889900",
        "a risk-assessment-for-2027-and-beyond",
    ],
)
def test_prose_survives(text):
    assert redact(text) == text


@pytest.mark.parametrize("unit", ["a", " ", "://a:", "password", 'token="', "sk-", "eyJ", "eyJaaaaaaaa.", BEGIN])
def test_repetitive_text_is_got_through(unit):
    assert redact(unit * (300_000 // len(unit)) + "\n\n. end").endswith("end")


@pytest.mark.parametrize(
    "text",
    [
        "curl -s -u bob:FAKEpw1 https://x.invalid",
        "mysql -uroot -pFAKEpw1 shop",
        "login --password FAKEpw1",
        "tool --api-key FAKE1234abcd5678",
        "The wifi password for the cabin is FAKEpw1.",
        "MAPS_KEY=FAKE1234abcd5678efgh",
    ],
)
def test_secrets_in_commands_and_asides_are_redacted(text):
    assert "FAKE" not in redact(text)
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "mysql -p -P3306 --port 3306 shop",
        "curl -u bob:$PASSWORD https://x.invalid",
        "Use --password to give it, or --token --v2.",
        "The password for guests is required.",
        "SORT_KEY=created_at_descending",
    ],
)
def test_talk_about_them_is_kept(text):
    assert redact(text) == text
