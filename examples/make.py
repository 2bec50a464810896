"""Make the example documents: `python -m examples.make`. All their names and terms are invented."""

from pathlib import Path

import cv2
import numpy as np
import pymupdf

from examples.billing import Invoice

HERE = Path(__file__).parent
STYLE = """<style>@page {margin: 62pt} body {line-height: 1.3} h1 {font-size: 15pt; text-align: center}
h2 {font-size: 11.5pt; margin-bottom: 0} td, th {padding: 3pt 22pt 3pt 0; text-align: left}</style>"""

SUPPLY = """<h1>SUPPLY AGREEMENT</h1>
<p>This Supply Agreement (the "Agreement") is made on March 3, 2025 between Harbourline Foods, Inc., a Delaware
corporation (the "Buyer"), and Alder Packaging LLC, an Ohio limited liability company (the "Supplier").</p>
<h2>1. Supply</h2><p>The Supplier shall deliver the goods listed in Exhibit A within ten (10) days of each order.
The Buyer shall inspect them on arrival.</p>
<h2>2. Term</h2><p>This Agreement takes effect on April 1, 2025 and continues for a term of three (3) years. It then
renews automatically for successive one (1) year periods unless either party gives written notice at least ninety (90)
days before the end of the current term.</p>
<h2>3. Price</h2><p>The price is set out in Exhibit A. The Buyer shall pay each invoice within thirty (30) days of
receipt.</p>
<h2>4. Liability</h2><p>In no event shall either party's total liability under this Agreement exceed $500,000. The
Supplier shall maintain product liability insurance of at least $2,000,000.</p>
<h2>5. Termination</h2><p>Either party may terminate this Agreement on thirty (30) days' written notice if the other
commits a material breach and fails to cure it.</p>
<h2>6. Assignment</h2><p>Neither party may assign this Agreement without the prior written consent of the other.</p>
<h2>7. Governing Law</h2><p>This Agreement is governed by the laws of the State of New York.</p>
<table><tr><td>HARBOURLINE FOODS, INC.</td><td>ALDER PACKAGING LLC</td></tr>
<tr><td>By: /s/ Dana Whitlock</td><td>By: /s/ Marcus Oyelaran</td></tr>
<tr><td>Title: Chief Operating Officer</td><td>Title: Managing Member</td></tr></table>
<hr><h1>Exhibit A</h1>
<table><tr><th>Item</th><th>Quantity</th><th>Unit price</th><th>Amount</th></tr>
<tr><td>Corrugated cartons</td><td>200,000</td><td>$0.90</td><td>$180,000.00</td></tr>
<tr><td>Moulded trays</td><td>150,000</td><td>$0.40</td><td>$60,000.00</td></tr>
<tr><td>Total</td><td></td><td></td><td>$240,000.00</td></tr></table>"""

AMENDMENT = """<h1>AMENDMENT NO. {number} TO SUPPLY AGREEMENT</h1>
<p>This Amendment is made between Harbourline Foods, Inc. (the "Buyer") and Alder Packaging LLC (the "Supplier"), and
amends the Supply Agreement dated March 3, 2025. This Amendment is effective as of {effective}.</p>
<p>1. {change}</p><p>2. All other terms of the Agreement remain unchanged.</p>"""

NDA = """<h1>MUTUAL NON-DISCLOSURE AGREEMENT</h1>
<p>This Mutual Non-Disclosure Agreement (this "Agreement") is entered into as of September 15, 2026 by and between
Kestrel Robotics Corporation, a California corporation ("Kestrel"), and Northgate Analytics Ltd., a company
incorporated in England ("Northgate").</p>
<p>1. Confidentiality. Each party shall keep the other's confidential information secret, and shall use it only to
evaluate a possible collaboration between the parties.</p>
<p>2. Exceptions. Section 1 does not apply to information that is public, or that the receiving party already had.</p>
<p>3. Term. This Agreement shall terminate two (2) years from the date hereof.</p>
<p>4. Governing Law. This Agreement shall be governed by the laws of the State of California.</p>"""

GERMAN = """<h1>Wartungsvertrag</h1>
<p>zwischen der Lindqvist Aufzüge GmbH, Hafenstraße 12, 28217 Bremen (nachfolgend „Auftragnehmer“), und der Wohnbau
Süderfeld AG, Am Markt 3, 26122 Oldenburg (nachfolgend „Auftraggeber“).</p>
<h2>§ 1 Leistung</h2><p>Der Auftragnehmer verpflichtet sich, die Aufzüge des Auftraggebers zu warten.</p>
<h2>§ 2 Laufzeit</h2><p>Dieser Vertrag tritt am 3. April 2026 in Kraft und hat eine Laufzeit von zwei Jahren. Er
verlängert sich jeweils um ein Jahr, wenn er nicht drei Monate vor Ablauf gekündigt wird.</p>
<h2>§ 3 Vergütung</h2><p>Die Gesamtvergütung beträgt 48.600,00 EUR.
Rechnungen sind innerhalb von 14 Tagen zu zahlen.</p>
<h2>§ 4 Anwendbares Recht</h2><p>Dieser Vertrag unterliegt dem Recht der Bundesrepublik Deutschland.</p>
<p>Bremen, den 20. März 2026</p>"""

FRENCH = """<h1>CONTRAT DE PRESTATION DE SERVICES</h1>
<p>Entre les soussignés : la société Verrerie Montclair SAS, au capital de 250 000 euros, dont le siège est à Lyon,
ci-après « le Client », et la société Atelier Brissac SARL, dont le siège est à Nantes, ci-après « le Prestataire ».</p>
<h2>Article 1 - Objet</h2><p>Le Prestataire s'engage à rénover les fours du Client.</p>
<h2>Article 2 - Durée</h2><p>Le présent contrat prend effet le 1er février 2026
pour une durée de dix-huit (18) mois.</p>
<h2>Article 3 - Prix</h2><p>Le prix total et forfaitaire est fixé à 86 400,00 euros hors taxes.</p>
<h2>Article 4 - Droit applicable</h2><p>Le présent contrat est régi par le droit français.</p>
<p>Fait à Lyon, le 12 janvier 2026, en deux exemplaires.</p>"""


def typeset(html: str) -> pymupdf.Document:
    """An <hr> starts a new page."""
    document = pymupdf.open()
    sheet = pymupdf.paper_rect("a4")
    for part in html.split("<hr>"):
        with pymupdf.open(stream=(STYLE + part).encode(), filetype="html", rect=sheet, fontsize=10.5) as laid_out:
            document.insert_pdf(pymupdf.open(stream=laid_out.convert_to_pdf()))
    return document


def scan_of(page: pymupdf.Page, dpi: int = 200, skew: float = 0.8, noise: float = 4) -> np.ndarray:
    pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    turn = cv2.getRotationMatrix2D((pixmap.width / 2, pixmap.height / 2), skew, 1)
    skewed = cv2.warpAffine(pixels, turn, (pixmap.width, pixmap.height), borderValue=255)
    faded = cv2.GaussianBlur(skewed, (0, 0), 0.6) * 0.9 + 18
    noisy = faded + np.random.default_rng(1).normal(0, noise, pixels.shape)
    return noisy.clip(0, 255).astype(np.uint8)


def pdf_of(scans: list[np.ndarray], dpi: int = 200) -> pymupdf.Document:
    document = pymupdf.open()
    for pixels in scans:
        height, width = pixels.shape[:2]
        page = document.new_page(width=width * 72 / dpi, height=height * 72 / dpi)
        _, jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 45])
        page.insert_image(page.rect, stream=jpeg.tobytes())
    return document


def scanned(document: pymupdf.Document) -> pymupdf.Document:
    return pdf_of([scan_of(page) for page in document])


def amendment(number: int, effective: str, change: str) -> str:
    return AMENDMENT.format(number=number, effective=effective, change=change)


def main() -> None:
    raised = "The total price is increased from $240,000.00 to $275,000.00."
    extended = (
        "The total price is increased to $310,000.00. The term of the Agreement is extended until March 31, 2029."
    )
    documents = {
        "contracts/supply-agreement.pdf": typeset(SUPPLY),
        "contracts/nda-scanned.pdf": scanned(typeset(NDA)),
        "contracts/wartungsvertrag.pdf": typeset(GERMAN),
        "contracts/prestation-scanned.pdf": scanned(typeset(FRENCH)),
        "invoices/thornbury.pdf": Invoice(1).pdf(),
        "invoices/lindner-scanned.pdf": scanned(Invoice(2, "de", 1).pdf()),
        "invoices/valmont-misprinted.pdf": Invoice(3, "fr", 2, misprints={"total": "12480.00"}).pdf(),
        "ordered/as-ordered.pdf": Invoice(4, po_number="4711").pdf(),
        "ordered/dearer.pdf": Invoice(5, "de", po_number="PO-4712").pdf(),
        "amendments/amendment-1.pdf": typeset(amendment(1, "January 1, 2026", raised)),
        "amendments/amendment-2.pdf": typeset(amendment(2, "October 1, 2026", extended)),
    }
    for name, document in documents.items():
        (HERE / name).parent.mkdir(exist_ok=True)
        document.subset_fonts()
        document.save(HERE / name, garbage=4, deflate=True, no_new_id=True)


if __name__ == "__main__":
    main()
