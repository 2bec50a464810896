"""UN/CEFACT's Cross Industry Invoice: XRechnung, Factur-X and ZUGFeRD. Of two paths, the second is ZUGFeRD 1's."""

from decimal import Decimal
from xml.etree.ElementTree import Element

from pagemill.pipeline.intake.e_invoice.elements import Node, currency_code, distinct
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
from pagemill.pipeline.intake.e_invoice.type_codes import SHIPPING_CHARGES

_SETTLEMENT = "*/ApplicableHeaderTradeSettlement", "*/ApplicableSupplyChainTradeSettlement"
_SUMS = "SpecifiedTradeSettlementHeaderMonetarySummation", "SpecifiedTradeSettlementMonetarySummation"
_ORDER = "BuyerOrderReferencedDocument/IssuerAssignedID", "BuyerOrderReferencedDocument/ID"
_RATE = "RateApplicablePercent", "ApplicablePercent"
_UNBILLED_LINES = ("GROUP", "INFORMATION")  # of Factur-X EXTENDED, which repeat the amounts of others


def cii_invoice(element: Element) -> EInvoice:
    currency = currency_code(Node(element).first(*_SETTLEMENT).text("InvoiceCurrencyCode"))
    root = Node(element, currency)
    head = root.first("ExchangedDocument", "HeaderExchangedDocument")
    agreement = root.first("*/ApplicableHeaderTradeAgreement", "*/ApplicableSupplyChainTradeAgreement")
    delivery = root.first("*/ApplicableHeaderTradeDelivery", "*/ApplicableSupplyChainTradeDelivery")
    settlement = root.first(*_SETTLEMENT)
    lines = [_line(node) for node in root.all("*/IncludedSupplyChainTradeLineItem")]
    orders_of_lines = distinct(line.order_number for line in lines)
    files_of_lines = root.all("*/IncludedSupplyChainTradeLineItem/*/*[AttachmentBinaryObject]")
    accounts = settlement.all("*/PayeePartyCreditorFinancialAccount")
    adjustments = [*_adjustments(settlement), *map(_freight, settlement.all("SpecifiedLogisticsServiceCharge"))]
    sums = settlement.first(*_SUMS)
    return EInvoice(
        number=head.text("ID"),
        type_code=head.text("TypeCode"),
        issued=head.day("IssueDateTime/*", "IssueDateTime"),
        currency=currency,
        seller=_party(agreement.first("SellerTradeParty")),
        buyer=_party(agreement.first("BuyerTradeParty")),
        other_parties={
            "payee": _party(settlement.first("PayeeTradeParty")),
            "tax_representative": _party(agreement.first("SellerTaxRepresentativeTradeParty")),
            "ship_to": _party(delivery.first("ShipToTradeParty")),
        },
        order_number=agreement.text(*_ORDER) or (orders_of_lines[0] if len(orders_of_lines) == 1 else ""),
        preceding_invoices=settlement.texts("InvoiceReferencedDocument/IssuerAssignedID"),
        delivered=delivery.days_or_texts("ActualDeliverySupplyChainEvent/OccurrenceDateTime/*"),
        period=settlement.first("BillingSpecifiedPeriod").days_or_texts("StartDateTime/*", "EndDateTime/*"),
        references={
            "buyer_reference": agreement.texts("BuyerReference"),
            "contract": _references(agreement, "ContractReferencedDocument"),
            "project": agreement.texts("SpecifiedProcuringProject/ID"),
            "delivery_note": _references(
                delivery, "DespatchAdviceReferencedDocument", "DeliveryNoteReferencedDocument"
            ),
            "cost_centre": settlement.texts("ReceivableSpecifiedTradeAccountingAccount/ID"),
        },
        notes=head.paragraphs("IncludedNote/Content"),
        lines=lines,
        adjustments=as_totalled(adjustments, sums.amount("AllowanceTotalAmount"), sums.amount("ChargeTotalAmount")),
        taxes=[_tax(node) for node in settlement.all("ApplicableTradeTax")],
        totals=_totals(settlement, sums),
        terms=settlement.paragraphs("SpecifiedTradePaymentTerms/Description"),
        due_dates=[due for terms in settlement.all("SpecifiedTradePaymentTerms") for due in _due_dates(terms)],
        accounts=distinct(account.text("IBANID", "ProprietaryID") for account in accounts),
        payment_reference=settlement.text("PaymentReference"),
        payment={
            "account_holder": settlement.texts("*/PayeePartyCreditorFinancialAccount/AccountName"),
            "bic": settlement.texts("*/PayeeSpecifiedCreditorFinancialInstitution/BICID"),
            "mandate": settlement.texts("SpecifiedTradePaymentTerms/DirectDebitMandateID"),
            "debited_account": settlement.texts("*/PayerPartyDebtorFinancialAccount/IBANID"),
            "card": settlement.texts("*/ApplicableTradeSettlementFinancialCard/ID"),
        },
        attachments=[_attachment(node) for node in [*agreement.all("AdditionalReferencedDocument"), *files_of_lines]],
        language=head.text("LanguageID"),
        is_test=root.is_true("*/TestIndicator/Indicator"),
    )


def _references(parent: Node, *names: str) -> list[str]:
    return distinct(document.text("IssuerAssignedID", "ID") for document in parent.all(*names))


def _party(party: Node) -> Party:
    address = party.first("PostalTradeAddress")
    contact = party.first("DefinedTradeContact")
    return Party(
        name=party.text("Name"),
        trading_name=party.text("SpecifiedLegalOrganization/TradingBusinessName"),
        address=Address(
            lines=address.texts("LineOne", "LineTwo", "LineThree"),
            postcode=address.text("PostcodeCode"),
            city=", ".join(address.texts("CityName", "CountrySubDivisionName")),
            country=address.text("CountryID").upper(),
        ),
        vat_id=party.text("SpecifiedTaxRegistration/ID[@schemeID='VA']"),
        tax_number=party.text("SpecifiedTaxRegistration/ID[@schemeID='FC']", "SpecifiedTaxRegistration/ID"),
        registration=party.text("SpecifiedLegalOrganization/ID"),
        contact=contact.texts("PersonName", "DepartmentName", "TelephoneUniversalCommunication/*", "*/URIID"),
    )


def _line(line: Node) -> Line:
    head = line.first("AssociatedDocumentLineDocument")
    product = line.first("SpecifiedTradeProduct")
    agreement = line.first("SpecifiedLineTradeAgreement", "SpecifiedSupplyChainTradeAgreement")
    settlement = line.first("SpecifiedLineTradeSettlement", "SpecifiedSupplyChainTradeSettlement")
    price = agreement.first("NetPriceProductTradePrice")
    properties = [
        ": ".join(one.texts("Description", "Value")) for one in product.all("ApplicableProductCharacteristic")
    ]
    is_billed = head.text("LineStatusReasonCode") not in _UNBILLED_LINES
    return Line(
        number=head.text("LineID"),
        name=product.text("Name", "Description"),
        details=[*product.texts("SellerAssignedID", "Description"), *head.texts("IncludedNote/Content"), *properties],
        quantity=line.number("*/BilledQuantity"),
        unit=line.first("*/BilledQuantity").attribute("unitCode"),
        price=price.amount("ChargeAmount"),
        base_quantity=price.number("BasisQuantity") or Decimal(1),
        adjustments=_adjustments(settlement),
        rate=settlement.first("ApplicableTradeTax").number(*_RATE),
        total=settlement.amount("*/LineTotalAmount") if is_billed else None,
        order_number=agreement.text(*_ORDER),
    )


def _adjustments(settlement: Node) -> list[Adjustment]:
    return [
        Adjustment(
            is_charge=node.is_true("ChargeIndicator/*", "ChargeIndicator"),
            amount=node.amount("ActualAmount") or Decimal(0),
            reason=node.text("Reason", "ReasonCode"),
            is_shipping=node.text("ReasonCode") in SHIPPING_CHARGES,
        )
        for node in settlement.all("SpecifiedTradeAllowanceCharge")
    ]


def _freight(charge: Node) -> Adjustment:
    amount = charge.amount("AppliedAmount") or Decimal(0)
    return Adjustment(is_charge=True, amount=amount, reason=charge.text("Description"), is_shipping=True)


def _tax(tax: Node) -> Tax:
    return Tax(
        rate=tax.number(*_RATE),
        basis=tax.amount("BasisAmount"),
        amount=tax.amount("CalculatedAmount"),
        exemption=tax.text("ExemptionReason", "ExemptionReasonCode"),
    )


def _totals(settlement: Node, totals: Node) -> Totals:
    accounting_currency = settlement.text("TaxCurrencyCode").upper()
    return Totals(
        lines=totals.amount("LineTotalAmount"),
        net=totals.amount("TaxBasisTotalAmount"),
        tax=totals.amount("TaxTotalAmount"),
        gross=totals.amount("GrandTotalAmount"),
        prepaid=totals.amount("TotalPrepaidAmount"),
        rounding=totals.amount("RoundingAmount"),
        due=totals.amount("DuePayableAmount"),
        accounting_tax=totals.amount_in(accounting_currency, "TaxTotalAmount"),
        accounting_currency=accounting_currency,
    )


def _due_dates(terms: Node) -> list[DueDate]:
    has_discount = bool(terms.all("ApplicableTradePaymentDiscountTerms"))
    days = terms.days("DueDateDateTime/*", "DueDateDateTime")
    return [DueDate(day, terms.text("Description"), has_discount) for day in days]


def _attachment(reference: Node) -> Attachment:
    file = reference.first("AttachmentBinaryObject")
    return Attachment(
        reference=reference.text("IssuerAssignedID", "ID"),
        description=reference.text("Name"),
        file_name=file.attribute("filename"),
        link=reference.text("URIID"),
        is_embedded=bool(file.element.text),
    )
