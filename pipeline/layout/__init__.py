"""From words with boxes, native or scanned, to text in reading order with blocks and tables."""
