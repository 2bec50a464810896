"""Internet mail for the tests. Unpacking does not look into a picture, so any bytes with its signature will do."""

from email.message import EmailMessage

SCAN = b"\x89PNG" + bytes(range(256)) * 20 + bytes(3)  # has every line ending, and ends in zeros
OTHER_SCAN = b"\x89PNG another"


def entity(text="See attached.", files=(), subtype="plain"):
    message = EmailMessage()
    message.set_content(text, subtype)
    for name, content in dict(files).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def mail(text="See attached.", files=(), subtype="plain"):
    return b"From: billing@example.com\n" + entity(text, files, subtype).as_bytes()
