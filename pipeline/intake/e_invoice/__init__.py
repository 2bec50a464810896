"""E-invoices: the XML of EN 16931 in both its syntaxes, and the pages that show it.

- From bytes to an `EInvoice`: parsing, elements, ubl, cii, model, type_codes.
- From that to pages: wording and content say what is shown, wrapping and layout place it, and drawing makes the PDF.
"""
