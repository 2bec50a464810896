from pathlib import Path

from examples.make import scan_of
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.training.checking import checked_lines
from pagemill.models.ocr.training.transcripts import Transcribed, true_texts
from tests.documents import SENTENCES, page_with


def labels(readings, text, is_caseless=True):
    return true_texts(readings, Transcribed(Path("page.jpg"), text, "shop", is_caseless))


def test_a_misread_line_gets_the_true_words_in_the_case_that_was_seen():
    assert labels(["Tota1 incl VAI: 36. 75"], "CASH\nTOTAL INCL VAT:\n36.75\nTHANK YOU") == {0: "Total incl VAT: 36.75"}


def test_a_misread_figure_matches_only_one_that_no_sure_reading_has_claimed():
    assert labels(["17.58", "17.56"], "17.56\n17.55") == {0: "17.55", 1: "17.56"}


def test_a_reading_between_two_figures_gets_no_label():
    assert labels(["17.58"], "17.56\n17.55") == {}


def test_a_line_with_handwriting_in_it_gets_no_label():
    assert labels(["le soir du vnu depart"], "le soir du ~~~ départ", is_caseless=False) == {}


def test_print_that_the_transcript_leaves_out_is_not_taught_as_a_speck():
    page = Transcribed(Path("page.jpg"), "\n".join(SENTENCES[:3]), "office", is_caseless=False)
    checked = checked_lines(FastOcr(), scan_of(page_with()), page)

    assert sorted(checked.texts.values()) == sorted(SENTENCES[:3])
    assert (len(checked.unknown), len(checked.marks)) == (1, 0)
