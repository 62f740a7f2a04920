import gc
import os
import socket
import subprocess
import threading
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from sound import TINY, load, silence, write

import earmark
from earmark.audio import RATE
from earmark.audio.windows import Window
from earmark.library.choices import choices_from
from earmark.recognition.checkpoints import checkpoints_of
from earmark.recognition.protocol import Passage
from earmark.recognition.registry import author_of, load_recogniser
from earmark.recognition.session import _is_foreign
from earmark.recognition.whisper import Whisper
from earmark.recognition.whisper.languages import Guess
from earmark.recognition.whisper.networks import Batch, Networks
from earmark.recognition.whisper.pair import Pair
from earmark.recognition.whisper.unexplained import spliced

ENGLISH = f"{TINY}.en"


def hear(samples, model="tiny", **options):
    return earmark.transcribe((samples, RATE), model=model, cache=False, intonation=False, **options)


@pytest.fixture(scope="module")
def german(data):
    return [load(data / f"languages/de-00{number}.ogg") for number in (3, 4, 6)]


def test_english_is_heard_by_the_twin_and_a_hub_id_means_that_model(speech, opening):
    heard = hear(speech)
    assert (heard.language, heard.recogniser) == ("en", ENGLISH)
    assert heard.words == hear(speech, ENGLISH).words
    assert hear(opening, language="en-GB").recogniser == ENGLISH
    assert hear(opening, TINY).recogniser == TINY


def test_a_clear_english_clip_needs_one_model(opening, monkeypatch):
    monkeypatch.delattr(Whisper, "guess")
    assert "solar sail" in hear(opening).text.lower()


def test_another_language_is_heard_as_without_a_twin(german):
    for sound in (german[0], np.concatenate(german)):
        heard = hear(sound)
        assert (heard.language, heard.recogniser) == ("de", TINY)
        assert heard.words == hear(sound, TINY).words


def test_turns_in_either_language_keep_it(german, speech, opening):
    expected = {word.text for word in hear(german[1]).words}
    within_english = hear(np.concatenate([speech, german[1], opening]))
    assert within_english.language == "en"
    assert len(expected & {word.text for word in within_english.words}) > 0.5 * len(expected)
    within_german = hear(np.concatenate([*german, silence(0.5), opening, german[0]]))
    assert within_german.language == "de"
    assert "needs no fuel" in within_german.text


def test_pauses_are_kept_while_the_language_is_open(opening, monkeypatch):
    dropped, encode = [], Networks.encode

    def noting(networks, sound):
        dropped.append(sound.activity is not None)
        return encode(networks, sound)

    monkeypatch.setattr(Networks, "encode", noting)
    hear(opening, TINY)
    assert not any(dropped)
    hear(opening)
    assert any(dropped)


@pytest.fixture
def silent_hub():
    """Takes connections, and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}"


def test_with_no_network_and_no_twin_the_multilingual_model_hears_english(
    tmp_path, command, opening, silent_hub
):
    hear(opening, TINY)
    own = f"models--{TINY.replace('/', '--')}"
    try:
        (tmp_path / own).symlink_to(Path(huggingface_hub.constants.HF_HUB_CACHE, own))
    except OSError:
        pytest.skip("links cannot be made")
    offline = {"HF_ENDPOINT": silent_hub, "HF_HUB_CACHE": str(tmp_path), "EARMARK_CACHE": str(tmp_path)}
    offline |= {"HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "no_proxy": "*"}
    words = [*command, "transcribe", write(tmp_path / "a.wav", opening), "--model", "tiny", "-f", "json"]
    run = subprocess.run(words, env=os.environ | offline, capture_output=True, text=True, check=True)
    assert f'"{TINY}"' in run.stdout
    assert "fuel" in run.stdout


def test_a_short_name_yields_only_to_a_folder_that_holds_a_checkpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiny").mkdir()
    assert checkpoints_of("tiny") == (TINY, ENGLISH)
    assert choices_from({"model": "tiny"}).kept == {"model": "tiny"}
    Path("tiny/model.safetensors").touch()
    assert checkpoints_of("tiny") == ("tiny",)


def test_words_are_rescored_by_the_checkpoint_that_wrote_them():
    assert [author_of(name, "tiny") for name in (TINY, ENGLISH, "other", None)] == [TINY, ENGLISH, None, None]


def test_naming_the_model_that_heard_an_item_does_not_redo_it(tmp_path, opening):
    path = write(tmp_path / "a.wav", opening)
    library = earmark.Library(tmp_path / "library.sqlite")
    library.index(path, model="tiny")
    assert library.index(path, model=ENGLISH).unchanged == [str(path)]
    assert not library.index(path, model=TINY).unchanged


def words_of(text, confidence):
    return tuple(earmark.Word(word, 1.0, 2.0, confidence) for word in text.split())


@pytest.mark.parametrize(
    ("again", "is_kept"),
    [
        ("the dam", True),
        ("the damn war of our long year of great floods", False),
        ("大坝建成于很多年前的春天", False),
    ],
)
def test_a_few_sure_words_do_not_replace_a_foreign_turn(again, is_kept):
    turn = Passage(0, 9, words_of("der Damm war vor vielen Jahren gebaut worden", 0.6), "de", 0.98)
    assert _is_foreign(turn, Passage(0, 9, words_of(again, 0.9), "en")) == is_kept


@pytest.mark.parametrize("found", ["de", "en"])
def test_much_unexplained_speech_is_heard_in_full_by_the_other_model(opening, found):
    """Though its first step finds nothing but English. Its words stand only if some are foreign."""
    english, others = [Passage(0, 9, words_of("a", 0.9), "en")], [Passage(0, 9, words_of("b", 0.9), found)]
    pair = pair_of(english, passages=lambda *_: others, guess=lambda _: Guess("en", 0.9))
    assert pair.passages(Window.of(0.0, opening), None) == (others if found == "de" else english)


def pair_of(english, **multilingual):
    twin = SimpleNamespace(fingerprint="", concurrency=1, passages=lambda *_: english)
    return Pair("pair", SimpleNamespace(fingerprint="", **multilingual), twin)


def spread(text, start, end, confidence):
    """Long words, one every 0.2 s, which account for any speech if they are sure."""
    return tuple(earmark.Word(text * 5, at, at + 0.2, confidence) for at in np.arange(start, end - 0.1, 0.2))


@pytest.fixture
def doubted(speech):
    """A window, and the twin's words for it, which are unsure from 4 to 7 s."""
    words = (*spread("en", 0, 4, 1.0), *spread("uh", 4, 7, 0.1), *spread("en", 7, 12, 1.0))
    return Window.of(0.0, speech[: 12 * RATE]), [Passage(0, 12, words, "en")]


def test_a_doubtful_stretch_that_sounds_english_costs_no_second_hearing(doubted):
    window, english = doubted
    asked = []
    pair = pair_of(english, guess=lambda stretch: asked.append(stretch) or Guess("en", 0.95))
    assert pair.passages(window, None) == english
    [stretch] = asked
    assert 3.4 < stretch.start < 5 and 6 < stretch.end < 7.6


@pytest.mark.parametrize(
    ("sound", "confidence", "is_kept"), [(0.95, 0.9, True), (0.4, 0.9, False), (0.95, 0, False)]
)
def test_a_short_turn_that_the_whole_window_hides_is_heard_alone(doubted, sound, confidence, is_kept):
    """If it clearly sounds foreign, and its words account for the speech better."""
    window, english = doubted

    def hear_unless(_, part):
        words = spread("de", part.start, part.end, confidence)
        return None if part is window else [Passage(part.start, part.end, words, "de")]

    pair = pair_of(english, guess=lambda _: Guess("de", sound), passages_unless=hear_unless)
    heard = pair.passages(window, None)
    assert [passage.language for passage in heard] == (["en", "de", "en"] if is_kept else ["en"])
    words = [word for passage in heard for word in passage.words]
    assert (words[0], words[-1]) == (english[0].words[0], english[0].words[-1])
    assert any(word.text.startswith("uh") and 5 < word.start < 6 for word in words) != is_kept
    assert all(one.start < one.end <= following.start + 0.11 for one, following in pairwise(words))


def hearing_german(confidence):
    """A multilingual model that takes any sound for German, and is this sure of a whole window's words."""

    def hear(part):
        words = spread("de", part.start, part.end, confidence if part.end - part.start > 10 else 0.9)
        return [Passage(part.start, part.end, words, "de")]

    return {
        "guess": lambda _: Guess("de", 0.95),
        "passages": lambda part, _: hear(part),
        "passages_unless": lambda _, part: hear(part),
    }


@pytest.mark.parametrize(("confidence", "languages"), [(0.05, ["en", "de", "en"]), (0.9, ["de"])])
def test_sure_english_does_not_give_way_to_a_doubtful_translation(doubted, confidence, languages):
    window, english = doubted
    heard = pair_of(english, **hearing_german(confidence)).passages(window, None)
    assert [passage.language for passage in heard] == languages


def test_a_turn_is_not_spliced_in_over_sure_words_that_it_lacks(doubted):
    window, [passage] = doubted
    sure = iter(("a", "to", "be"))
    words = [replace(w, text=next(sure), confidence=1.0) if 5.1 < w.start < 5.7 else w for w in passage.words]
    english = [replace(passage, words=tuple(words))]
    assert pair_of(english, **hearing_german(0.05)).passages(window, None) == english


@pytest.mark.parametrize(("lone", "is_kept"), [("They", True), ("dedededede", False)])
def test_the_word_after_a_turn_is_kept_though_it_was_timed_within_it(lone, is_kept):
    """Unless the turn has it too."""
    words = (*spread("en", 0, 4, 1.0), earmark.Word(lone, 5.0, 5.4, 0.1), *spread("en", 7, 12, 1.0))
    _, turn, after = spliced([Passage(0, 12, words, "en")], [Passage(4, 7, spread("de", 4, 7, 0.9), "de")])
    first, second = after.words[:2]
    assert (first.text == lone) == is_kept
    assert turn.end <= first.start < first.end <= second.start < second.end


def test_a_window_that_is_turned_down_leaves_no_batch_to_the_collector(opening):
    multilingual = load_recogniser(TINY)
    gc.collect()
    gc.disable()
    try:
        assert multilingual.passages_unless("en", Window.of(0.0, opening)) is None
        for worker in [thread for thread in threading.enumerate() if thread.name == "earmark-whisper"]:
            worker.join()
        assert not any(type(one) is Batch for one in gc.get_objects())
    finally:
        gc.enable()
