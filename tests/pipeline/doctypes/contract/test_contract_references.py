"""Values that stand in an exhibit, in another section or behind a defined term."""

from tests.documents import LAW, PREAMBLE, codes, read_document, record_of, usd, values


def test_a_missing_exhibit_is_an_issue_and_not_a_guess():
    record = record_of(PREAMBLE + "1. The price is set out in Exhibit A.\n\n2. Late delivery costs $500 per day." + LAW)

    assert (record.fields["contract_value"].status, record.status) == ("ambiguous", "needs_review")
    assert [(issue.field, issue.blocking) for issue in record.issues if issue.code == "missing_exhibit"] == [
        ("contract_value", True)
    ]
    assert record.sections.unresolved == ["Exhibit A"]


def test_a_declared_attachment_supplies_the_exhibit():
    exhibit = read_document("Exhibit A\n\nAll services together: $48,000.00", "exhibit.pdf")
    record = record_of(PREAMBLE + "1. The price is set out in Exhibit A." + LAW, attachments=[exhibit])
    field = record.fields["contract_value"]

    assert field.value == usd("48000.00")
    assert [piece.document_id for piece in field.evidence] == ["exhibit.pdf", "contract.pdf"]
    assert "missing_exhibit" not in codes(record)


def test_a_defined_term_is_followed_to_its_value():
    text = '1. The price is the Base Fee specified in Section 2.\n\n2. "Base Fee" means the sum stated in Schedule 1.'
    record = record_of(PREAMBLE + text + LAW + "\n\nSchedule 1\n\nUSD 7,500.00")

    assert values(record)["contract_value"] == usd("7500.00")


def test_a_reference_cycle_ends_and_is_named():
    text = "\n\n".join(f"{own}. The price is set out in Section {other}." for own, other in ((1, 2), (2, 3), (3, 1)))
    record = record_of(PREAMBLE + text + LAW)

    assert "reference_cycle" in codes(record)
    assert record.fields["contract_value"].status == "ambiguous"


def test_references_are_followed_only_so_deep():
    chain = "".join(f"{number}. The price is set out in Section {number + 1}.\n\n" for number in range(1, 9))

    assert "reference_too_deep" in codes(record_of(PREAMBLE + chain + "9. It is to be agreed." + LAW))


def test_a_section_of_a_statute_is_no_missing_section():
    assert record_of(PREAMBLE + "1. Section 13 of the Exchange Act applies." + LAW).sections.unresolved == []
