"""A right answer is found however a model words it, and a wrong one is not."""

import random

import pytest

from followthrough.harness.trace.answers import holds_answer

RIGHT = {
    "412": [
        "412kg",
        "It weighs **412** kg.",
        "_412_",
        "| L-7 | `412` |",
        "Weight:412.",
        "412.0 kg",
        "412,00 kg",
        "４１２キロ",
        "重量は412公斤",
        "٤١٢ كغ",
        "४१२ किलो",
        "Bay 7 412 kg",
        "380,412,7",
        "four hundred and twelve kilos",
        r"$412\,\text{kg}$",
    ],
    "412 kg": ["412kg", "**412** KG", "412\u00a0kg", "412 kilograms", "a 412-kilo load"],
    "1250": ["1,250", "1.250", "1 250", "1\u202f250", "1’250", "€1,250.00", "1.250,00 €", "$1{,}250$"],
    "1,250": ["1250"],
    "125000": ["1,25,000"],
    "12.5": ["12,5 %", "12.50"],
    "-18": ["−18 °C", "minus 18", "(-18)"],
    "3": ["Three are left.", "03", "the 3rd"],
    "42": ["forty-two"],
    "Aldora": ["ALDORA", "*Aldora*'s van", "Aldoras Kiste", "送り主はAldoraです", "Aldora가"],
    "Brill & Sons": [r"Brill \& Sons", "**Brill** &\nSons"],
    "Zürich": ["Zurich", "Zu\u0308rich"],
    "Straße": ["STRASSE"],
    "T-811": ["t\u2011811", "T811"],
    "eu_west_1": [r"eu\_west\_1"],
    "O'Brien": ["O’Brien"],
    "v2.7.1": ["It is on V2.7.1."],
    "Москва": ["МОСКВА"],
    "東京": ["答えは東京です"],
    "서울": ["서울입니다"],
    "✓": ["Done ✓"],
}
WRONG = {
    "412": ["380", "", "4120", "1412", "1,412", "1.412", "1\u202f412", "412.5", "0.412", "412,000", "41 2", "٤١٢٠"],
    "412 kg": ["412 lb", "412 g"],
    "1250": ["12,500", "125.0", "1,250,000"],
    "-18": ["18", "3-18"],
    "3": ["thirty-three", "three hundred", "3.5"],
    "Ann": ["Anna", "planned"],
    "T-811": ["T-8110", "ST-811"],
    "v2.7": ["v2.7.1"],
    "東京": ["京都"],
    "राम": ["रामू"],
}


@pytest.mark.parametrize("answer", RIGHT)
def test_a_right_answer_is_found_in_any_wording(answer):
    assert [reply for reply in RIGHT[answer] if not holds_answer(reply, [answer])] == []


@pytest.mark.parametrize("answer", WRONG)
def test_a_wrong_answer_is_not(answer):
    assert [reply for reply in WRONG[answer] if holds_answer(reply, [answer])] == []


def test_every_word_is_needed_in_any_order():
    assert holds_answer("Dock 4, by Aldora.", ["Aldora", "4"])
    assert not holds_answer("By Aldora.", ["Aldora", "4"])


def test_a_number_is_found_with_any_separator_and_never_inside_a_longer_one():
    rng = random.Random(0)
    for _ in range(300):
        number = rng.randrange(1, 10 ** rng.randint(1, 9))
        frame = rng.choice(["{}", "**{}**kg", "It is {}.", "({})", "€{}, I think"])
        mark = rng.choice(["", ",", ".", "'", "\u00a0"])
        assert holds_answer(frame.format(f"{number:,}".replace(",", mark)), [str(number)])
        for longer in (number * 10 + 7, int(f"7{number}"), number * 1000 + 7):
            assert not holds_answer(frame.format(f"{longer:,}".replace(",", mark)), [str(number)])


def test_any_text_holds_itself():
    rng = random.Random(1)
    for _ in range(500):
        text = "".join(rng.choices([*"01279.,' -*\\é東٤²½𝟗", "one ", "hundred ", "and ", "kg"], k=rng.randint(1, 9)))
        assert holds_answer(text, [text]), text
