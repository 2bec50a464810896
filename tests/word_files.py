"""Word files for tests, written as WordprocessingML."""

import zipfile
from xml.sax.saxutils import escape

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
DRAWING = "http://schemas.openxmlformats.org/drawingml/2006"
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    f' xmlns:r="{OFFICE}" xmlns:a="{DRAWING}/main" xmlns:pic="{DRAWING}/picture"'
    f' xmlns:wp="{DRAWING}/wordprocessingDrawing" xmlns:v="urn:schemas-microsoft-com:vml"'
    ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
    ' xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)
ROOTS = {"header": "hdr", "footer": "ftr"}
CHANGE = 'w:id="1" w:author="A" w:date="2026-01-01T00:00:00Z"'
A4 = (
    '<w:pgSz w:w="11906" w:h="16838"/>'
    '<w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" w:header="708" w:footer="708" w:gutter="0"/>'
)
PAGE_BREAK = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def paragraph(*content, properties=""):
    """Plain strings become runs."""
    runs = "".join(piece if piece.startswith("<") else run(piece) for piece in content)
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs}</w:p>"


def cell(content, properties=""):
    blocks = content if content.startswith("<") else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{blocks}</w:tc>"


def row(*cells, properties=""):
    content = "".join(one if one.startswith("<w:tc>") else cell(one) for one in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{content}</w:tr>"


def table(*rows, widths=(4500, 4500), properties=""):
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"


def style(name, kind, properties="", based_on=None, paragraph_properties=""):
    parent = f'<w:basedOn w:val="{based_on}"/>' if based_on else ""
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/>{parent}'
        f"<w:pPr>{paragraph_properties}</w:pPr><w:rPr>{properties}</w:rPr></w:style>"
    )


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{escape(instruction)}</w:instrText></w:r>{separate}{run(result)}{end}"


def control(content):
    return f'<w:sdt><w:sdtPr><w:alias w:val="Control"/></w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>'


def picture(width, height, source='r:embed="image"'):
    """Sizes are in points."""
    size = f'cx="{width * 12700}" cy="{height * 12700}"'
    return (
        f'<w:r><w:drawing><wp:inline><wp:extent {size}/><wp:docPr id="1" name="Picture"/><a:graphic>'
        f'<a:graphicData uri="{DRAWING}/picture"><pic:pic><pic:nvPicPr><pic:cNvPr id="1" name="Picture"/>'
        f"<pic:cNvPicPr/></pic:nvPicPr><pic:blipFill><a:blip {source}/><a:stretch><a:fillRect/></a:stretch>"
        f'</pic:blipFill><pic:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm><a:prstGeom prst="rect"/>'
        "</pic:spPr></pic:pic></a:graphicData></a:graphic></wp:inline></w:drawing></w:r>"
    )


def old_text_box(blocks):
    return (
        '<w:pict><v:rect style="position:absolute;margin-left:250pt;margin-top:0;width:200pt;height:40pt">'
        f"<v:textbox><w:txbxContent>{blocks}</w:txbxContent></v:textbox></v:rect></w:pict>"
    )


def text_box(blocks):
    """As Word writes it: twice, for new readers and for old."""
    size = 'cx="2540000" cy="508000"'
    return (
        '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:anchor distT="0" distB="0" distL="0"'
        ' distR="0" simplePos="0" relativeHeight="1" behindDoc="0" locked="0" layoutInCell="1" allowOverlap="1">'
        '<wp:simplePos x="0" y="0"/><wp:positionH relativeFrom="column"><wp:posOffset>3175000</wp:posOffset>'
        '</wp:positionH><wp:positionV relativeFrom="paragraph"><wp:posOffset>0</wp:posOffset></wp:positionV>'
        f'<wp:extent {size}/><wp:wrapSquare wrapText="bothSides"/><wp:docPr id="2" name="Box"/><a:graphic>'
        '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><wps:wsp>'
        f'<wps:cNvSpPr txBox="1"/><wps:spPr><a:xfrm><a:off x="0" y="0"/><a:ext {size}/></a:xfrm>'
        f'<a:prstGeom prst="rect"/></wps:spPr><wps:txbx><w:txbxContent>{blocks}</w:txbxContent></wps:txbx>'
        "<wps:bodyPr/></wps:wsp></a:graphicData></a:graphic></wp:anchor></w:drawing></mc:Choice>"
        f"<mc:Fallback>{old_text_box(blocks)}</mc:Fallback></mc:AlternateContent></w:r>"
    )


def numbering(*levels):
    """Each level is a format and its text, such as ("decimal", "%1.")."""
    defined = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{text}"/>'
        '<w:pPr><w:ind w:left="720" w:hanging="720"/></w:pPr></w:lvl>'
        for depth, (kind, text) in enumerate(levels)
    )
    return (
        f'<w:abstractNum w:abstractNumId="0">{defined}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )


def numbered(depth):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>'


def _relationships(links):
    items = "".join(f'<Relationship Id="{name}" Type="{OFFICE}/{kind}" {target}/>' for name, kind, target in links)
    return f'<Relationships xmlns="{PACKAGE}/relationships">{items}</Relationships>'


def word_file(path, body, section="", main="document.xml", image=None, linked_image=None, files=(), **parts):
    """`parts` are such as styles="…" and header_first="…". Every part may show the image, and each of `files`.

    Those are a name, which is also the link's id, a kind of link, and the content.
    """
    links, types, references = [], [(main, "document.main")], ""
    images = [("image", "image", 'Target="media/image.png"')] if image else []
    if linked_image:
        images.append(("linked", "image", f'Target="{linked_image}" TargetMode="External"'))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, kind, content in files:
            archive.writestr(f"word/media/{name}", content)
            images.append((name, kind, f'Target="media/{name}"'))
        for name, content in parts.items():
            kind, _, pages = name.partition("_")
            root = ROOTS.get(kind, kind)
            archive.writestr(f"word/{name}.xml", f"<w:{root} {NAMESPACES}>{content}</w:{root}>")
            archive.writestr(f"word/_rels/{name}.xml.rels", _relationships(images))
            links.append((name, kind, f'Target="{name}.xml"'))
            types.append((f"{name}.xml", kind))
            if kind in ROOTS:
                references += f'<w:{kind}Reference w:type="{pages or "default"}" r:id="{name}"/>'
        if image:
            archive.writestr("word/media/image.png", image)
        ending = f"<w:sectPr>{references}{A4}{section}</w:sectPr>"
        archive.writestr(f"word/{main}", f"<w:document {NAMESPACES}><w:body>{body}{ending}</w:body></w:document>")
        archive.writestr(f"word/_rels/{main}.rels", _relationships(links + images))
        archive.writestr("_rels/.rels", _relationships([("main", "officeDocument", f'Target="/word/{main}"')]))
        overrides = "".join(
            f'<Override PartName="/word/{name}" ContentType="{WORD_TYPE}.{kind}+xml"/>' for name, kind in types
        )
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{PACKAGE}/content-types"><Default Extension="png" ContentType="image/png"/>'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f"{overrides}</Types>",
        )
    return path
