"""Italian, added by one data file. A process loads its languages once, so each reading runs in a new one."""

import os
import shutil
import subprocess
import sys

import pymupdf
import pytest

from pagemill import UsageError
from pagemill.pipeline.text import languages as language_files
from pagemill.pipeline.text.languages import FOLDER_VARIABLE, languages
from pagemill.pipeline.text.languages.validation import read_checked
from pagemill.pipeline.types.record import Record
from tests.documents import EXAMPLES, codes, from_text, saved, values, write

ITALIAN = EXAMPLES / "languages" / "it.toml"
CONTRACT = """CONTRATTO DI FORNITURA DI SERVIZI

Il presente contratto è stipulato in data quindici marzo duemilaventisei tra Officine Brambati S.r.l., con sede legale
in Via Manzoni 14, Bergamo (di seguito il "Fornitore"), e Cartiere Valdarno S.p.A., con sede legale in Corso Italia 88,
Arezzo (di seguito il "Cliente").

Articolo 1. Oggetto

Il Fornitore si impegna a prestare al Cliente i servizi di manutenzione degli impianti che sono descritti nel
capitolato.

Articolo 2. Durata

Il presente contratto entra in vigore il primo aprile duemilaventisei e ha una durata di ventiquattro mesi.

Articolo 3. Corrispettivo

Il Cliente pagherà al Fornitore un corrispettivo complessivo di euro 48.500,00 per i servizi che sono oggetto del
contratto.

Articolo 4. Legge applicabile

Il presente contratto è regolato dalla legge italiana."""
PORTUGUESE = (
    "O presente contrato é celebrado entre as partes e não pode ser cedido sem o consentimento do cliente da loja."
)
READ = """
import pathlib, sys
from tests.documents import Document, ReadDocument, read_file, record_of

for path in map(pathlib.Path, sys.argv[1:]):
    pages = read_file(path)
    document = ReadDocument(Document(path.name, path.name, "", "pdf", len(pages)), pages)
    print(record_of(document, "auto").model_dump_json())
"""


def invoice():
    page = pymupdf.open().new_page()
    write(page, ["Officine Brambati S.r.l."], top=70, size=16)
    write(page, ["Via Manzoni 14", "24121 Bergamo", "Partita IVA IT00743110157"], top=90, size=10, pitch=14)
    write(page, ["FATTURA"], left=380, top=70, size=18)
    heading = ["Fattura numero: 2026/0147", "Data fattura: 9 giugno 2026", "Scadenza: 9 luglio 2026"]
    write(page, heading, left=380, top=100, size=10, pitch=14)
    write(page, ["Cliente", "Cartiere Valdarno S.p.A.", "Corso Italia 88", "52100 Arezzo"], top=170, size=10, pitch=14)
    columns = {
        72: ["Descrizione", "Manutenzione della linea di taglio", "Sostituzione dei cuscinetti"],
        300: ["Quantità", "10", "4"],
        380: ["Prezzo", "95,00", "75,00"],
        470: ["Importo", "950,00", "300,00"],
    }
    for left, cells in columns.items():
        write(page, cells, left=left, top=270, size=10, pitch=18)
    write(page, ["Imponibile", "IVA 22%", "Totale fattura"], left=360, top=350, size=10, pitch=18)
    write(page, ["1.250,00 EUR", "275,00 EUR", "1.525,00 EUR"], left=470, top=350, size=10, pitch=18)
    notes = [
        "Il pagamento deve essere effettuato con bonifico alla banca di fiducia della ditta.",
        "La merce resta di proprietà della ditta fino al pagamento dei beni che sono stati forniti.",
    ]
    write(page, notes, top=450, size=9, pitch=14)
    return page.parent


def receipt():
    page = pymupdf.open().new_page(width=250, height=320)
    head = ["Trattoria Bellavista S.r.l.", "Via Roma 3", "24121 Bergamo", "SCONTRINO N. 0412", "19/06/2026 13:05"]
    rows = {"Risotto": "14,00", "Acqua": "2,50", "TOTALE": "16,50", "Contanti": "20,00", "Resto": "3,50"}
    write(page, head, left=20, top=30, size=9, pitch=13, fontname="cour")
    write(page, rows.keys(), left=20, top=110, size=9, pitch=13, fontname="cour")
    write(page, rows.values(), left=190, top=110, size=9, pitch=13, fontname="cour")
    return page.parent


def read_all(folder, language_folder=""):
    documents = {
        "contract": from_text(CONTRACT),
        "invoice": invoice(),
        "receipt": receipt(),
        "portuguese": from_text(PORTUGUESE),
    }
    paths = [saved(document, folder / f"{name}.pdf") for name, document in documents.items()]
    environment = {**os.environ, FOLDER_VARIABLE: str(language_folder)}
    command = [sys.executable, "-c", READ, *paths]
    done = subprocess.run(command, cwd=EXAMPLES.parent, env=environment, stdout=subprocess.PIPE, check=True)
    return dict(zip(documents, map(Record.model_validate_json, done.stdout.splitlines()), strict=True))


@pytest.fixture(scope="module")
def with_italian(tmp_path_factory):
    language_folder = tmp_path_factory.mktemp("languages")
    shutil.copy(ITALIAN, language_folder)
    return read_all(tmp_path_factory.mktemp("documents"), language_folder)


@pytest.fixture(scope="module")
def without_italian(tmp_path_factory):
    return read_all(tmp_path_factory.mktemp("documents"))


def test_one_file_makes_an_italian_contract_readable(with_italian):
    found = values(with_italian["contract"])

    assert [party["name"] for party in found["parties"]] == ["Officine Brambati S.r.l.", "Cartiere Valdarno S.p.A."]
    assert found["agreement_date"] == "2026-03-15"
    assert found["effective_date"] == "2026-04-01"
    assert found["term"] == "P24M"
    assert found["governing_law"] == "Italy"
    assert found["contract_value"] == {"amount": "48500.00", "currency": "EUR"}
    assert "unsupported_language" not in codes(with_italian["contract"])


def test_one_file_makes_an_italian_invoice_readable(with_italian):
    found = values(with_italian["invoice"])

    assert found["invoice_number"] == "2026/0147"
    assert found["invoice_date"] == "2026-06-09"
    assert found["due_date"] == "2026-07-09"
    assert found["vendor_name"] == "Officine Brambati S.r.l."
    assert [found[name]["amount"] for name in ("subtotal", "tax", "total")] == ["1250.00", "275.00", "1525.00"]
    assert "unsupported_language" not in codes(with_italian["invoice"])


def test_one_file_makes_an_italian_receipt_readable(with_italian):
    found = values(with_italian["receipt"])

    assert with_italian["receipt"].schema_name == "receipt"
    assert (found["vendor_name"], found["invoice_date"]) == ("Trattoria Bellavista S.r.l.", "2026-06-19")
    assert (found["invoice_number"], found["total"]["amount"]) == ("0412", "16.50")


def test_the_sample_has_all_that_every_built_in_language_has():
    italian = read_checked(ITALIAN, languages().values())
    usual = [key for key in vars(italian) if all(getattr(language, key) for language in languages().values())]

    assert [key for key in usual if not getattr(italian, key)] == []


@pytest.mark.parametrize("name", ["contract", "invoice"])
def test_without_the_file_italian_goes_to_review(without_italian, name):
    assert without_italian[name].status == "needs_review"
    assert "unsupported_language" in codes(without_italian[name])


def test_a_neighbouring_language_is_still_unsupported(with_italian):
    assert "unsupported_language" in codes(with_italian["portuguese"])


def test_provenance_shows_the_added_file(with_italian, without_italian):
    before = without_italian["contract"].provenance
    after = with_italian["contract"].provenance

    assert before["language_files"] != after["language_files"]


@pytest.mark.parametrize("code", ["de", "en", "es", "fr"])
def test_the_built_in_files_pass_the_checks_for_a_users(code):
    path = language_files.BUILT_IN_FOLDER / f"{code}.toml"

    assert read_checked(path, languages().values()) == languages()[code]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("page_of =", "page_off =", "page_off: there is no such key"),
        ('page_of = ["di"]', 'page_of = "di"', "page_of: write a list"),
        ('page_of = ["di"]', 'page_of = ["*"]', "page_of: a phrase is empty"),
        ('page_of = ["di"]', "page_of = [di]", "cannot be read"),
        ('  ["maggio", "mag"],\n', "", "months: there are 12, not 11"),
        ('thousands = "."', 'thousands = "_"', "thousands: Input should be"),
        ("\nrenew =", "\nrenewal =", "concepts.renewal: there is no such key"),
        ("P2Y =", "two_years =", "periods.two_years: the key is a duration"),
    ],
)
def test_a_mistake_in_a_language_file_is_named(tmp_path, right, wrong, message):
    path = tmp_path / "it.toml"
    path.write_text(ITALIAN.read_text(encoding="utf-8").replace(right, wrong), encoding="utf-8")

    with pytest.raises(UsageError, match=f"it.toml.*{message}"):
        read_checked(path, languages().values())


def test_a_language_file_is_named_by_its_code(tmp_path):
    with pytest.raises(UsageError, match="ISO 639"):
        read_checked(shutil.copy(ITALIAN, tmp_path / "italian.toml"), languages().values())


def test_a_folder_without_language_files_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "missing"))

    with pytest.raises(UsageError, match=FOLDER_VARIABLE):
        language_files.user_language_files.__wrapped__()
