"""Bounds that keep a damaged or mistaken file from filling the memory. docs/inputs.md lists them."""

MAX_ROW_CHARS = 16_000_000
MAX_PHRASE_CHARS = 100_000
MAX_TITLE_ROWS = 50

# Forum dumps pack about 5 to 20 times. Small files are exempt, since repetitive ones pack far better.
MAX_UNPACK_RATIO = 200
ALWAYS_UNPACKED_BYTES = 64 << 20
# A workbook's strings are held in memory whole.
MAX_WORKBOOK_BYTES = 2 << 30
