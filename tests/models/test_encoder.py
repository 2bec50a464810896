import pytest
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from pagemill.models.fields.encoder import MOST_PIECES, Passage, Span, Word
from pagemill.models.fields.ranker import CONTRACTS
from pagemill.models.fields.training.blending import BlendQuestion, fit_blend
from pagemill.models.fields.training.encoder_network import EncoderNetwork
from pagemill.models.fields.training.fine_tuning import Example, fine_tune, span_scores
from pagemill.models.fields.training.fit_encoder import PRETRAINED, pretrained_pieces, pretrained_weights
from pagemill.models.fields.training.span_questions import Document, SpanQuestion
from pagemill.models.fields.vocabulary import Vocabulary


def passage(text):
    return Passage([Word(word, case=0, opens=0) for word in text.split()], from_start=12, from_end=12)


@pytest.mark.parametrize("word", ["indemnification", "brightwater", "4/24/2018", "1,250.00", "§", "xq7z"])
def test_a_word_is_cut_as_the_pretrained_models_own_tokenizer_cuts_it(word):
    pieces = list(pretrained_pieces())
    theirs = Tokenizer.from_file(hf_hub_download(PRETRAINED, "tokenizer.json"))

    assert [pieces[number] for number in Vocabulary(pieces).cut(word)] == theirs.encode(word).tokens[1:-1]


def test_the_shipped_encoder_tells_two_lengths_of_time_apart():
    text = "this agreement lasts for two years and then renews automatically for successive periods of six months ."
    scores = CONTRACTS.encoder.read(passage(text))
    two_years, six_months = range(4, 6), range(14, 16)

    assert scores.of("term", two_years) > 0 > scores.of("term", six_months)
    assert scores.of("renewal_term", six_months) > 0 > scores.of("renewal_term", two_years)


def test_a_passage_of_more_pieces_than_the_encoder_takes_is_still_scored():
    scores = CONTRACTS.encoder.read(passage("1.2.3.4.5.6 " * MOST_PIECES))

    assert scores.of("term", range(MOST_PIECES - 1, MOST_PIECES)) < 0


def test_the_contract_models_are_under_40_mb():
    assert sum(path.stat().st_size for path in CONTRACTS.folder.iterdir()) < 40e6


def test_fine_tuning_teaches_which_span_is_right():
    torch.manual_seed(1)
    rows = pretrained_pieces()
    network = EncoderNetwork(pretrained_weights(), list(rows.values()), layers=1, outputs=1)
    spans = [Span(0, range(2, 4)), Span(0, range(7, 9))]
    text = passage("it lasts two years and renews for six months " + "and so on " * 120)
    document = Document("a", True, [text, text], [SpanQuestion("term", spans, [True, False])])
    example = Example.of(document, Vocabulary(list(rows)), ["term"])
    fine_tune(network, [[example]] * 16)

    with torch.no_grad():
        right, wrong = span_scores(network, example)
    assert right > wrong + 1  # they start level, and end over 3 apart


def test_a_blend_learns_which_reader_to_trust():
    def question(ranker, encoder):
        return BlendQuestion("a", "term", [{"bias": 1, "ranker": ranker, "encoder": encoder}], [encoder > 0])

    blend = fit_blend([question(ranker, encoder) for ranker in (-2, 2) for encoder in (-2, 2)] * 50)

    assert blend.score("term", {"bias": 1, "ranker": -2, "encoder": 2}) > 1
