from dream_samples import log, reply
from model_server import Fails, ModelServer
from support import stored


def test_a_failing_model_holds_up_retention_only_of_what_is_unread(vault, brain, tmp_path):
    brain.dream(log(tmp_path, "Tell me about the walrus.", "It is large.", day="2021-03-10"))
    brain.stage(log(tmp_path, "Tell me about the narwhal.", "It is rare.", day="2021-03-11"))
    with ModelServer(Fails(401)) as server:
        server.name_for(brain, "dream")
        assert brain.nightly(keyword=True).expired == 1
    left = b"".join(stored(vault).values())
    assert (b"walrus" in left, b"narwhal" in left) == (False, True)


def test_a_title_carries_no_part_of_a_sensitive_sentence(brain, tmp_path):
    typed = "Mara has had to go to the Riverside unit on most Mondays since the spring, for her chemotherapy. Hello."
    with ModelServer(reply()) as server:
        server.name_for(brain, "dream")
        brain.dream(log(tmp_path, typed, "Hello to you."))
    assert "Riverside" not in server.prompts[0]
