"""A why needs a reason for what was asked, and a how needs a means of doing it."""

import pytest

CRACK, WAX, RESET = "Why did the glaze crack?", "Why do we wax the feet?", "How do I reset the router?"

ANSWERS = [
    (CRACK, "The glaze cooled fast, so it cracked."),
    (CRACK, "Because the kiln cooled fast, the glaze cracked."),
    (CRACK, "The glaze cracked. This is because the kiln cooled fast."),
    (CRACK, "The glaze cracked due to a draught."),
    (CRACK, "The glaze cracked as it was too thick."),
    (CRACK, "The glaze cracked: the kiln cooled fast."),
    (CRACK, "A draught caused the glaze to crack."),
    ("How come the glaze cracked?", "The glaze cracked because it cooled fast."),
    (WAX, "We wax the feet so they don't stick."),
    (WAX, "We wax the feet. It keeps glaze off the shelf."),
    (WAX, "Wax the feet. Bare feet are a risk to the shelf."),
    (WAX, "To protect the shelves, we wax the feet."),
    (WAX, "- Why wax the feet?\n  - Glaze runs."),
    ("Why did we sell the van?", "We sold the van. It was too slow."),
    ("Why did we choose stoneware?", "We chose stoneware for the colour."),
    ("Why did we move to Lima?", "We moved to Lima for Ada's job."),
    ("Why did we move to Lima?", "We moved to Lima to be near Ada."),
    ("Why can't we fire on Sundays?", "We can't fire on Sundays, since the hall is locked."),
    ("Why was the trip cancelled?", "The trip was cancelled because of the storm."),
    (RESET, "To reset the router, hold the red button."),
    (RESET, "Hold the red button for ten seconds to reset the router."),
    (RESET, "The red button resets the router."),
    (RESET, "You can reset the router from the admin page."),
    (RESET, "Reset the router:\n1. Unplug it\n2. Wait a minute"),
    (RESET, "You can reset the router. To do this, hold the red button."),
    (RESET, "There are two ways to reset the router:\n- Hold the red button\n- Pull the plug"),
    (RESET, "The router can be reset at any time by holding the red button."),
    ("How did we fix the leak?", "We fixed the leak with tape."),
    ("How do I get to the cabin?", "Take the 12 bus to the cabin."),
    ("How do we pay the rent?", "We pay the rent by standing order."),
    ("How is the rent paid?", "The rent is paid by standing order."),
    ("How does Ada take her coffee?", "Ada takes her coffee black."),
    ("How does Ada get to school?", "Ada cycles to school."),
    ("How does the damper work?", "The damper works by slowing the draught."),
    ("How was the trip?", "The trip was lovely."),
]
NO_ANSWERS = [
    (CRACK, "The glaze cracked, so we threw the pot away."),
    (CRACK, "The glaze has cracked since March."),
    (CRACK, "The glaze cracked. This was on the blue jug."),
    (CRACK, "Nobody knows why the glaze cracked."),
    (CRACK, "The glaze cracked for some reason."),
    (CRACK, "We threw the pot away because the glaze cracked."),
    (CRACK, "The glaze is cheap because it cracks."),
    ("How come the glaze cracked?", "The cracked glaze was blue."),
    (WAX, "Wax the feet. Then dry the feet on a rack."),
    (WAX, "Wax the feet. Then dry them."),
    ("How is the rent paid?", "The rent was paid last week."),
    ("Why are logs saved as text?", "Logs are saved as text in the shed folder."),
    ("Why is the door locked?", "The door is locked. For example, it was on Monday."),
    ("Why can't we fire on Sundays?", "We fire on Sundays because the hall is quiet."),
    (RESET, "You can reset the router, the modem and the printer."),
    (RESET, "Reset the router in March."),
    (RESET, "Remember to reset the router."),
    (RESET, "Never reset the router with a pin."),
    (RESET, "The router needs a reset."),
    (RESET, "Check the cable before you blame the router's reset."),
    (RESET, "Call Ada after you reset the router."),
    (RESET, "Resetting the router from the app has its risks."),
    (RESET, "Learning how to reset the router is easy, and pays off quickly."),
    (RESET, "Add the ability to reset the router."),
    ("How is the rent paid?", "The rent is paid."),
    ("How is the rent calculated?", "The rent was calculated last week."),
    ("How does the damper work?", "The damper is a plate made by Ines Roth."),
]


@pytest.fixture
def ask(vault, brain):
    def asking(question, text):
        vault.write("Notes.md", text)
        brain.adopt(["."])
        return brain.ask(question, keyword=True, passages_only=True)

    return asking


def test_a_reason_or_a_means_answers(ask):
    assert [(question, ask(question, text).answer) for question, text in ANSWERS] == ANSWERS


def test_the_question_s_words_without_one_are_only_related(ask):
    assert [(question, text) for question, text in NO_ANSWERS if ask(question, text).status != "related"] == []


def test_the_sentence_that_tells_is_quoted_and_not_the_one_that_repeats(ask):
    text = "You can reset the router, and the modem too.\n\nAny router is reset by holding its red button."
    assert ask(RESET, text).answer == "Any router is reset by holding its red button."


@pytest.mark.parametrize(
    ("question", "heading", "text"),
    [(WAX, "Why we wax the feet", "Glaze runs."), (RESET, "Resetting the router", "Hold the red button.")],
)
def test_a_heading_may_hold_the_question(ask, question, heading, text):
    assert ask(question, f"## {heading}\n\n{text}").answer == text
