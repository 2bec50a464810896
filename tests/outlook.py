"""Write the least of an Outlook .msg file: a compound file whose streams all lie in whole sectors."""

import struct

SECTOR, END, FREE, OF_TABLE = 512, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD
SMALLEST_STREAM = 4096  # a smaller one would belong in the mini stream
TABLE_SECTORS = 16


def outlook_message(name, content):
    streams = [b"", name.encode("utf-16-le"), content]
    streams = [stream.ljust(SMALLEST_STREAM, b"\0") for stream in streams]
    table, body = [OF_TABLE] * TABLE_SECTORS, b""

    def stored(data):
        nonlocal body
        first, count = len(table), -(-len(data) // SECTOR)
        table.extend([*range(first + 1, first + count), END])
        body += data.ljust(count * SECTOR, b"\0")
        return first

    def entry(title, kind, right=FREE, child=FREE, data=b""):
        spelt = (title + "\0").encode("utf-16-le")
        return struct.pack(
            "<64sHBBIII36xIQ", spelt, len(spelt), kind, 1, FREE, right, child, stored(data) if data else END, len(data)
        )

    directory = stored(
        entry("Root Entry", 5, child=1)
        + entry("__properties_version1.0", 2, right=2, data=streams[0])
        + entry("__attach_version1.0_#00000000", 1, child=3)
        + entry("__substg1.0_3707001F", 2, right=4, data=streams[1])
        + entry("__substg1.0_37010102", 2, data=streams[2])
    )
    header = struct.pack(
        "<8s16xHHHHH6xIIIIIIIII",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        0,
        TABLE_SECTORS,
        directory,
        0,
        SMALLEST_STREAM,
        END,
        0,
        END,
        0,
    )
    header += struct.pack("<109I", *range(TABLE_SECTORS), *[FREE] * (109 - TABLE_SECTORS))
    return header + struct.pack(f"<{len(table)}I", *table).ljust(TABLE_SECTORS * SECTOR, b"\xff") + body
