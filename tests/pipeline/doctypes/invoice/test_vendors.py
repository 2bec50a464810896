import pytest

from pagemill.pipeline.doctypes.invoice.vendors import vendor_issues
from pagemill.pipeline.intake.vendor_list import read_vendors
from pagemill.pipeline.types.record import Field

IBAN = "DE89370400440532013000"


@pytest.fixture
def issues(tmp_path):
    def against(rows, **values):
        (tmp_path / "vendors.csv").write_text("\n".join(["Name,VAT,IBAN,Currency", *rows]), encoding="utf-8")
        names = ("vendor_name", "vendor_tax_id", "iban", "currency")
        fields = {name: Field.model_construct(value=values.get(name)) for name in names}
        return [issue.code for issue in vendor_issues(fields, read_vendors(tmp_path / "vendors.csv"))]

    return against


@pytest.mark.parametrize(
    "cell", ["–", "?", "/", "...", "n/a", "#N/A", "None", "0", "000000000", "k. A.", "néant", "s/d", "TBD"]
)
def test_a_placeholder_in_any_column_is_an_empty_cell(issues, cell):
    rows = [f"Lindner GmbH,{cell},{cell},{cell}", f"{cell},DE136695976,,", f"{cell},{cell},{cell},{cell}"]

    for unlisted in ({"vendor_name": "Acme Ltd"}, {"vendor_name": cell}, {"vendor_tax_id": cell}, {}):
        assert issues(rows, **unlisted) == ["unknown_vendor"]
    assert issues(rows, vendor_name="Lindner GmbH", vendor_tax_id="DE811907980", iban=IBAN, currency="EUR") == []


@pytest.mark.parametrize(
    "listed, printed",
    [
        ("GmbH", "GmbH"),
        ("S.A.", "SA"),
        ("Lindner GmbH", "Lindner AG"),
        ("Schmidt Logistik GmbH", "Schmitt Logistik GmbH"),
        ("Acme Ltd", "Acme Co Logistics Ltd"),
        ("Transportes Arganda II S.L.", "Transportes Arganda III S.L."),
    ],
)
def test_a_legal_form_or_a_near_name_does_not_make_a_vendor_known(issues, listed, printed):
    assert issues([f"{listed},,,"], vendor_name=printed) == ["unknown_vendor"]


@pytest.mark.parametrize("name", ["Lindner Werkzeuge GmbH", "Lindner Werkzeug GmbH"])
def test_a_listed_name_with_another_tax_number_is_another_vendor(issues, name):
    rows = [f"Lindner Werkzeuge GmbH,DE136695976,{IBAN},"]

    assert issues(rows, vendor_name=name, vendor_tax_id="DE811907980", iban=IBAN) == ["unknown_vendor"]


@pytest.mark.parametrize(
    "values",
    [
        {"vendor_name": "LINDNER WERKZEUGE"},
        {"vendor_name": "Llndner Werkzeuge GmbH"},
        {"vendor_name": "Lindner Werkzeug GmbH", "iban": IBAN},
        {"vendor_name": "LW Tools", "vendor_tax_id": "136 695 976"},
    ],
)
def test_a_listed_vendor_is_known_however_it_is_printed(issues, values):
    rows = [f"Lindner Werkzeuge GmbH,DE136695976,{IBAN},€", "Lindner Werkzeuge GmbH,,,ＥＵＲ"]

    assert issues(rows, currency="EUR", **values) == []


def test_two_companies_of_one_name_do_not_share_their_accounts(issues):
    rows = [f"Lindner GmbH,,{IBAN},", "Lindner AG,,GB82WEST12345698765432,"]

    assert issues(rows, vendor_name="Lindner AG", iban=IBAN) != []
