import pagemill
from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.extraction.document_type import Likelihood
from tests.documents import SENTENCES, from_text
from tests.e_invoices import cii


def test_a_pdf_with_an_invoices_xml_is_an_invoice_though_its_pages_look_more_like_a_contract(monkeypatch):
    monkeypatch.setattr(Contract, "recognise", lambda *_: Likelihood.LIKELY)
    pdf = from_text("\n\n".join(SENTENCES))
    (without_xml,) = pagemill.read(pdf.tobytes())
    pdf.embfile_add("factur-x.xml", cii())
    (with_xml,) = pagemill.read(pdf.tobytes())

    assert (without_xml.schema_name, with_xml.schema_name) == ("contract", "invoice")
