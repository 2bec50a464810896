"""UBL's Invoice and CreditNote, as XRechnung and Peppol BIS use them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from xml.etree.ElementTree import Element

from pagemill.pipeline.intake.e_invoice.elements import Node, currency_code
from pagemill.pipeline.intake.e_invoice.model import (
    Address,
    Adjustment,
    Attachment,
    DueDate,
    EInvoice,
    Line,
    Party,
    Tax,
    Totals,
    as_totalled,
)
from pagemill.pipeline.intake.e_invoice.type_codes import CREDIT_NOTES, SHIPPING_CHARGES

_SUBJECT_CODE = re.compile(r"^#[A-Z]{3}#")  # before a note


def ubl_invoice(element: Element, kind: str) -> EInvoice:
    """`kind` is the name of the root."""
    currency = currency_code(Node(element).text("DocumentCurrencyCode"))
    root = Node(element, currency)
    due_dates = root.days("DueDate") or root.days("PaymentMeans/PaymentDueDate", "PaymentTerms/PaymentDueDate")
    sums = root.first("LegalMonetaryTotal")
    return EInvoice(
        number=root.text("ID"),
        type_code=_type_code(root, kind),
        issued=root.day("IssueDate"),
        currency=currency,
        seller=_party(root.first("AccountingSupplierParty/Party")),
        buyer=_party(root.first("AccountingCustomerParty/Party")),
        other_parties={
            "payee": _party(root.first("PayeeParty")),
            "tax_representative": _party(root.first("TaxRepresentativeParty")),
            "ship_to": _recipient(root.first("Delivery")),
        },
        order_number=root.text("OrderReference/ID"),
        preceding_invoices=root.texts("BillingReference/InvoiceDocumentReference/ID"),
        delivered=root.days_or_texts("Delivery/ActualDeliveryDate"),
        period=root.days_or_texts("InvoicePeriod/StartDate", "InvoicePeriod/EndDate"),
        references={
            "buyer_reference": root.texts("BuyerReference"),
            "contract": root.texts("ContractDocumentReference/ID"),
            "project": root.texts("ProjectReference/ID"),
            "delivery_note": root.texts("DespatchDocumentReference/ID"),
            "cost_centre": root.texts("AccountingCost"),
        },
        notes=[_SUBJECT_CODE.sub("", note) for note in root.paragraphs("Note")],
        lines=[line for node in root.all(f"{kind}Line") for line in _line_and_parts(node, kind)],
        adjustments=as_totalled(
            _adjustments(root), sums.amount("AllowanceTotalAmount"), sums.amount("ChargeTotalAmount")
        ),
        taxes=_taxes(root),
        totals=_totals(root, sums),
        terms=root.paragraphs("PaymentTerms/Note"),
        due_dates=[DueDate(day) for day in due_dates],
        accounts=root.texts("PaymentMeans/PayeeFinancialAccount/ID"),
        payment_reference=root.text("PaymentMeans/PaymentID"),
        payment={
            "account_holder": root.texts("PaymentMeans/PayeeFinancialAccount/Name"),
            "bic": root.texts("PaymentMeans/PayeeFinancialAccount/FinancialInstitutionBranch/ID"),
            "mandate": root.texts("PaymentMeans/PaymentMandate/ID"),
            "debited_account": root.texts("PaymentMeans/PaymentMandate/PayerFinancialAccount/ID"),
            "card": root.texts("PaymentMeans/CardAccount/PrimaryAccountNumberID"),
        },
        attachments=[_attachment(node) for node in root.all("AdditionalDocumentReference")],
    )


def _type_code(root: Node, kind: str) -> str:
    """A CreditNote is one whatever its code says, and UBL itself asks for no code."""
    code = root.text(f"{kind}TypeCode")
    if kind == "CreditNote":
        return code if code in CREDIT_NOTES else "381"
    return code or "380"


def _party(party: Node) -> Party:
    tax_ids = {node.text("TaxScheme/ID").upper(): node.text("CompanyID") for node in party.all("PartyTaxScheme")}
    return Party(
        name=party.text("PartyLegalEntity/RegistrationName", "PartyName/Name"),
        trading_name=party.text("PartyName/Name"),
        address=_address(party.first("PostalAddress")),
        vat_id=tax_ids.get("VAT", ""),
        tax_number=next((number for scheme, number in tax_ids.items() if scheme != "VAT"), ""),
        registration=party.text("PartyLegalEntity/CompanyID"),
        contact=party.texts("Contact/Name", "Contact/Telephone", "Contact/ElectronicMail"),
    )


def _recipient(delivery: Node) -> Party:
    address = _address(delivery.first("DeliveryLocation/Address"))
    return _party(delivery.first("DeliveryParty"))._replace(address=address)


def _address(address: Node) -> Address:
    street = " ".join(address.texts("StreetName", "BuildingNumber"))
    return Address(
        lines=[street, *address.texts("AdditionalStreetName", "AddressLine/Line")],
        postcode=address.text("PostalZone"),
        city=", ".join(address.texts("CityName", "CountrySubentity")),
        country=address.text("Country/IdentificationCode").upper(),
    )


def _line_and_parts(node: Node, kind: str) -> Iterator[Line]:
    """The amounts of XRechnung's sub-lines are within that of their line."""
    yield _line(node)
    for part in node.all(f".//Sub{kind}Line"):
        yield _line(part)._replace(total=None)


def _line(line: Node) -> Line:
    quantities = "InvoicedQuantity", "CreditedQuantity"
    properties = [": ".join(one.texts("Name", "Value")) for one in line.all("Item/AdditionalItemProperty")]
    return Line(
        number=line.text("ID"),
        name=line.text("Item/Name", "Item/Description"),
        details=[*line.texts("Item/SellersItemIdentification/ID", "Item/Description", "Note"), *properties],
        quantity=line.number(*quantities),
        unit=line.first(*quantities).attribute("unitCode"),
        price=line.amount("Price/PriceAmount"),
        base_quantity=line.number("Price/BaseQuantity") or Decimal(1),
        adjustments=_adjustments(line),
        rate=line.number("Item/ClassifiedTaxCategory/Percent"),
        total=line.amount("LineExtensionAmount"),
    )


def _adjustments(parent: Node) -> list[Adjustment]:
    return [
        Adjustment(
            is_charge=node.is_true("ChargeIndicator"),
            amount=node.amount("Amount") or Decimal(0),
            reason=node.text("AllowanceChargeReason", "AllowanceChargeReasonCode"),
            is_shipping=node.text("AllowanceChargeReasonCode") in SHIPPING_CHARGES,
        )
        for node in parent.all("AllowanceCharge")
    ]


def _taxes(root: Node) -> list[Tax]:
    """Some repeat them all in the accounting currency."""
    return [
        Tax(
            rate=node.number("TaxCategory/Percent", "Percent"),
            basis=node.amount("TaxableAmount"),
            amount=node.amount("TaxAmount"),
            exemption=node.text("TaxCategory/TaxExemptionReason", "TaxCategory/TaxExemptionReasonCode"),
        )
        for node in root.all("TaxTotal/TaxSubtotal")
        if node.has_own_currency("TaxAmount")
    ]


def _totals(root: Node, totals: Node) -> Totals:
    accounting_currency = root.text("TaxCurrencyCode").upper()
    return Totals(
        lines=totals.amount("LineExtensionAmount"),
        net=totals.amount("TaxExclusiveAmount"),
        tax=root.amount("TaxTotal/TaxAmount"),
        gross=totals.amount("TaxInclusiveAmount"),
        prepaid=totals.amount("PrepaidAmount"),
        rounding=totals.amount("PayableRoundingAmount"),
        due=totals.amount("PayableAmount"),
        accounting_tax=root.amount_in(accounting_currency, "TaxTotal/TaxAmount"),
        accounting_currency=accounting_currency,
        collected=_collected(root),
    )


def _collected(root: Node) -> Decimal | None:
    """XRechnung's extension gives this element another meaning than UBL does (its rule BR-DEX-09)."""
    if "extension:xrechnung" not in root.text("CustomizationID"):
        return None
    return sum((node.amount("PaidAmount") or Decimal(0) for node in root.all("PrepaidPayment")), Decimal(0))


def _attachment(reference: Node) -> Attachment:
    file = reference.first("Attachment/EmbeddedDocumentBinaryObject")
    return Attachment(
        reference=reference.text("ID"),
        description=reference.text("DocumentDescription"),
        file_name=file.attribute("filename"),
        link=reference.text("Attachment/ExternalReference/URI"),
        is_embedded=bool(file.element.text),
    )
