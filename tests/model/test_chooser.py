"""The shipped chooser, and how prediction uses it."""

import pickle
import random
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from safetensors.numpy import load_file, save_file

import hsan
from hsan.decoding_hsan import sentence_scores
from hsan.errors import HSANError
from hsan.labels import LABELS
from hsan.prediction_hsan import Predictor
from hsan.processing_hsan import HSANProcessor
from hsan.text_cache import TextCache
from hsan.text_chooser import CHOOSER_FILE, Chooser
from hsan.text_document import Document

FILLER = [f"Farmers in district {number} brought in their barley ahead of the rain." for number in range(200)]
REPORT, DENIAL = "A radio station said the port had reopened.", "The ministry called the report untrue."
EVENT, ABSENT = "The port reopens", "The pianist cancels her tour of Japan"
LONG = " ".join([*FILLER[:30], REPORT, *FILLER[30:60]])


def count_words(text):
    return len(text.split())


def read(sentences, event):
    chooser, document = Chooser.shipped(), Document("\n\n".join(sentences), count_words)
    chosen = chooser.rank(chooser.match(event, document)).passage(chooser.price(128), 256, document.size)
    return [document.sentence(index) for index in chosen]


class Reader(Predictor):
    """Says CT+ of a passage that holds `word`, and Uu of any other. It keeps the passages that it read."""

    def __init__(self, processor, word):
        self.processor, self.word, self.passages = processor, word, []

    def run(self, batch, outputs):
        rows = zip(batch["input_ids"], batch["context_mask"], strict=True)
        passages = [self.processor.tokenizer.decode(ids[mask == 1]) for ids, mask in rows]
        self.passages += passages
        labels = [LABELS.index("CT+" if self.word in passage else "Uu") for passage in passages]
        return {"logits": 10 * np.eye(len(LABELS))[labels]}


@pytest.mark.parametrize("place", [0, 100, 200])
def test_a_report_and_its_denial_are_read_wherever_they_lie(place):
    story = [REPORT, FILLER[0], DENIAL]
    assert set(story) <= set(read(FILLER[:place] + story + FILLER[place:], EVENT))


@pytest.mark.parametrize("distance", [5, 40, 190])
@pytest.mark.parametrize(
    "verdict",
    [
        DENIAL,
        "That turned out to be a hoax.",
        "当局表示该消息不实。",
        "官方其後否認了有關說法。",
        "El gobierno desmintió la información.",
        "La mairie a démenti cette information.",
        "Das Ministerium wies die Darstellung als falsch zurück.",
    ],
)
def test_a_verdict_with_no_word_of_the_event_is_read_at_any_distance(verdict, distance):
    assert {REPORT, verdict} <= set(read([REPORT, *FILLER[:distance], verdict, *FILLER[-3:]], EVENT))


def test_another_storys_verdict_is_never_read_without_that_story():
    other = "A singer had reportedly wed."
    passage = read([REPORT, *FILLER[:40], other, DENIAL], EVENT)
    assert REPORT in passage
    assert other in passage or DENIAL not in passage


def test_a_reply_stays_with_its_question():
    assert "No." in read([*FILLER[:30], "Has the port reopened?", "No.", *FILLER[30:60]], EVENT)


@pytest.mark.xfail(strict=True, reason="the shipped chooser reads only the later sentences")
def test_the_lead_is_read_though_later_sentences_share_more_words():
    lead = "Acme Power restarted the plant."
    later = [
        f"Acme Power has run the Marlow reactor since {year}, with few stops." for year in range(1990, 1999)
    ]
    assert lead in read([lead, *FILLER[:9], *later], "Acme Power restarts the Marlow reactor")


@pytest.mark.xfail(strict=True, reason="the shipped chooser does not take this sentence for a verdict")
def test_what_follows_a_report_is_read_whatever_its_words():
    story = ["The port has reopened, a blog wrote.", *FILLER[:2], "Locals say that this is moonshine."]
    assert story[-1] in read(FILLER[:50] + story + FILLER[50:], EVENT)


@pytest.mark.parametrize(
    "event",
    [
        "Ships can use the harbour again",
        "港口重新开放",
        "港口重新開放",
        "El puerto reabre",
        "Der Hafen öffnet wieder",
    ],
)
def test_other_words_and_languages_find_the_sentence(event):
    assert REPORT in read([*FILLER[:30], REPORT, *FILLER[30:60]], event)


def test_a_script_outside_the_vocabulary_matches_itself_and_is_never_gated():
    chooser, wanted = Chooser.shipped(), "Порт снова открыт для судов."
    sentences = [f"Фермеры района {number} убрали ячмень до дождя." for number in range(40)]
    assert wanted in read([*sentences[:20], wanted, *sentences[20:]], "Порт открыт")
    assert chooser.presence(chooser.match(EVENT, Document(" ".join(sentences), count_words))) == 1


def test_any_text_gives_a_passage_within_its_limit_and_with_what_is_required():
    chooser, rng = Chooser.shipped(), random.Random(0)
    words = [*LONG.split()[:40], "港口", "否认", "？", "?", "ß", "İ", "😀", "٣", "1,200", "\n\n"]
    for _ in range(60):
        document = Document("Go. " + " ".join(rng.choices(words, k=rng.randint(0, 400))), count_words)
        ranking = chooser.rank(chooser.match(" ".join(rng.choices(words, k=rng.randint(1, 9))), document))
        required = rng.randrange(len(document))
        chosen = ranking.passage(rng.choice((0, 0.01)), 60, document.size, [required])
        always = {required, int(ranking.deciding.argmax())}
        assert ranking.deciding.sum() == pytest.approx(1, abs=1e-4)
        assert chosen == sorted(set(chosen) | always)
        assert sum(map(document.size, chosen)) <= max(60, sum(map(document.size, always)))


def test_an_absent_event_is_answered_without_the_model(tiny):
    reader = Reader(tiny.processor, "port")
    record = reader.predict(ABSENT, LONG)
    assert (record["label"], record["evidence"], record["cue"], reader.passages) == ("Uu", [], None, [])
    assert sum(record["scores"].values()) == pytest.approx(1)


def test_a_short_document_is_read_whatever_the_event(tiny):
    assert Reader(tiny.processor, "port").predict(ABSENT, "The port.")["label"] == "CT+"


@pytest.mark.parametrize(("event", "text"), [(ABSENT, LONG), (EVENT, "<p>https://example.org/a</p>")])
def test_states_do_not_change_the_answer_for_an_absent_event(tiny, event, text):
    [reading] = tiny.read([event], [text], states=True)
    assert reading.states is not None
    assert tiny.record(reading) == tiny.predict(event, text)
    assert reading.label == "Uu"


def test_read_all_overturns_only_a_uu(tiny):
    reader = Reader(tiny.processor, "port")
    assert reader.predict(EVENT, LONG, read_all=True) == reader.predict(EVENT, LONG)
    assert len(reader.passages) == 2
    assert reader.predict(ABSENT, LONG, read_all=True)["label"] == "CT+"
    assert reader.predict(ABSENT, " ".join(FILLER[:40]), read_all=True)["label"] == "Uu"


def test_the_first_evidence_is_the_first_span_whatever_the_later_ones_add(tiny):
    document = tiny.processor.index("The port reopened. It is untrue.")
    encoding, ranking = (
        tiny.processor.encode_passage(EVENT, document, [0, 1]),
        tiny.processor.rank(EVENT, document),
    )
    ranking.deciding = ranking.evidence = np.array([0.5, 0.5])
    logits = np.full((len(encoding), 2, 2), -30.0)
    (rumour, _), (denial, _) = encoding.sentences.values()
    logits[[0, rumour, denial], 0] = np.log([[0.3], [0.3], [0.4]])
    logits[rumour, 1] = 0
    scores = sentence_scores(encoding, logits, ranking)
    assert max(scores, key=scores.get) == 1


@pytest.mark.parametrize("column", [np.array, pa.array, lambda items: pd.Series(items, index=[7, 3])])
def test_columns_are_lists(tiny, column):
    events, documents = [EVENT, ABSENT], [REPORT, DENIAL]
    assert tiny.predict(column(events), column(documents)) == tiny.predict(events, documents)


def test_a_dict_is_not_judged_by_its_keys(tiny):
    assert "error" in tiny.predict(EVENT, {"text": REPORT})
    assert "error" in tiny.predict({"event": EVENT}, REPORT)


def test_texts_are_cached_within_a_bound():
    cache = TextCache()
    first = cache.get(REPORT, list)
    cache.get(DENIAL, list)
    assert cache.get(REPORT, list) is first
    for number in range(600):
        cache.get(f"Item {number}.", list)
    assert cache.get(REPORT, list) is not first


@pytest.mark.parametrize("read_all", [False, True])
def test_a_document_with_nothing_to_read_says_nothing(tiny, read_all):
    record = tiny.predict("The port reopened", "https://example.com/news/port-reopened", read_all)
    assert (record["label"], record["evidence"]) == ("Uu", [])


def test_a_pickled_processor_chooses_alike_and_holds_no_document(tiny):
    expected = tiny.processor(EVENT, LONG)
    stored = pickle.dumps(tiny.processor)
    assert b"brought in their barley" not in stored
    assert pickle.loads(stored)(EVENT, LONG) == expected


def test_a_model_takes_its_own_chooser_or_else_the_packages(tiny_folder, tmp_path):
    folder, shipped = shutil.copytree(tiny_folder, tmp_path / "model"), Chooser.shipped()
    Chooser(shipped.embeddings, shipped.networks, 0.75, shipped.prices).save(folder)
    assert hsan.load(folder, backend="torch").processor.chooser.threshold == 0.75
    assert HSANProcessor.from_pretrained(folder).chooser.threshold == 0.75
    (folder / CHOOSER_FILE).unlink()
    assert HSANProcessor.from_pretrained(folder).chooser is shipped


def test_a_damaged_or_newer_chooser_is_refused(tiny_folder, tmp_path):
    path = tmp_path / CHOOSER_FILE
    save_file(load_file(tiny_folder / CHOOSER_FILE), path, {"format_version": "99"})
    with pytest.raises(HSANError, match="newer"):
        Chooser.load(path)
    path.write_bytes(path.read_bytes()[:1000])
    with pytest.raises(HSANError, match="damaged"):
        Chooser.load(path)


@pytest.mark.parametrize("count", [3, 100, 1500])
def test_a_vector_does_not_depend_on_the_texts_beside_it(count):
    chooser = Chooser.shipped()
    vectors = chooser.embed([*[FILLER[0]] * count, REPORT, ""])
    assert vectors[-2] == pytest.approx(chooser.embed([REPORT])[0], abs=1e-5)
