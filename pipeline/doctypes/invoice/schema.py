"""An invoice's fields."""

from pagemill.pipeline.extraction.document_type import ItemList
from pagemill.pipeline.extraction.field_spec import built_in

FIELDS = {
    "document_type": built_in("other", "whether it is an invoice or a credit note", critical=True),
    "vendor_name": built_in("text", "the name of the seller that issued the invoice", required=True),
    "vendor_tax_id": built_in("text", "the seller's VAT or tax number"),
    "buyer_name": built_in("text", "the name of the customer that is billed"),
    "buyer_tax_id": built_in("text", "the customer's VAT or tax number"),
    "invoice_number": built_in("text", "the invoice number", required=True),
    "invoice_date": built_in("date", "the date on which the invoice was issued", required=True),
    "due_date": built_in("date", "the date by which payment is due", critical=True),
    "currency": built_in("other", "the currency of the total", critical=True),
    "po_number": built_in("text", "the customer's purchase order number"),
    "iban": built_in("other", "the account to pay into", critical=True),
    "payment_reference": built_in("text", "the reference to quote with the payment"),
    "line_items": built_in("other", "what is billed, line by line", critical=True),
    "discount": built_in("money", "the discount on the whole invoice"),
    "shipping": built_in("money", "the charge for shipping"),
    "charges": built_in("money", "other charges that are part of the net total"),
    "subtotal": built_in("money", "the net total, before tax", critical=True),
    "tax": built_in("money", "the total amount of tax", critical=True),
    "taxes": built_in("other", "the tax at each rate"),
    "adjustment": built_in("money", "what is withheld or added after tax"),
    "total": built_in("money", "the gross total, with tax", required=True),
    "amount_due": built_in("money", "the amount that is left to pay", critical=True),
}
BESIDE_ITEMS = ("vendor_name", "invoice_number")
LINE_ITEMS = ItemList(
    columns=["description", "quantity", "unit_price", "line_total", "currency"],
    keys={
        "line_total": "money",
        "description": "text",
        "quantity": "number",
        "unit_price": "money",
        "adjustment": "money",
    },
    beside=BESIDE_ITEMS,
)
TAXES = ItemList(
    columns=["rate", "amount", "currency"], keys={"amount": "money", "rate": "percent"}, beside=BESIDE_ITEMS
)
