import random
import string

import pytest

from followthrough.graders.audit.masking import MASK, excerpt, masked

# Drawn here, so that this file holds nothing that looks like a secret.
RANDOM = "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=90))
HEX = random.Random(0).randbytes(20).hex()
SECRETS = [
    *((f"use {prefix}{{}} here", RANDOM[:size]) for prefix, size in [("ghp_", 36), ("sk-ant-api03-", 90), ("hf_", 34)]),
    *((f"use {prefix}{{}} here", RANDOM[:size]) for prefix, size in [("AIza", 35), ("sk_live_", 24), ("", 40)]),
    ("use AKIA{}", RANDOM[:16].upper()),
    ("use sk-{}", HEX),
    ("xoxb-1234-5678-{}", "abcdefabcdef"),
    ("postgres://app:{}@db/main", "hunter2"),
    ("export DB_PASSWORD={}", "hunter2"),
    ('{{"user": "a", "password": "{}"}}', "correct horse"),
    ("SERVICE_TOKEN={}", HEX),
    ("curl -H 'Authorization: Bearer {}'", HEX),
    ("the password is {}", "hunter22"),
    ("mysql --password {}", "hunter22"),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "shortline"),
]


@pytest.mark.parametrize(("text", "secret"), SECRETS, ids=[text for text, _ in SECRETS])
def test_no_cut_shows_part_of_a_secret(text, secret):
    whole = f"{'word ' * 30}{text.format(secret)}\n{'word ' * 30}"
    assert MASK in masked(whole)
    for room in range(130, len(whole) + 2, 3):
        for shown in (excerpt(whole, room), excerpt(whole, room, ending=True)):
            assert secret[:6] not in shown and secret[-6:] not in shown, room


@pytest.mark.parametrize(
    "text",
    [
        f"commit {HEX}",
        "All 12 tests passed, and the token count is 1200.",
        "/Users/me/.pi/agent/sessions/2025-12-08T23-22-21-320Z_0db2eb3b-5ed8-4b70-88c6-a3f7104eb251.jsonl",
        "class AbstractSingletonProxyFactoryBean2 at https://example.org/docs?page=2 on 8.8.8.8",
        "请把设置改名。",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert masked(text) == text


def test_text_without_spaces_is_still_shown_in_part():
    assert excerpt("设置" * 500, 100).startswith("设置" * 50)
