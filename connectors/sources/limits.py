"""Sets the limits past which a file is refused at once. docs/sources.md states them."""

MAX_FILE_BYTES = 200 * 2**20
MAX_STREAMED_BYTES = 4 * 2**30  # CSV and JSON Lines, which are never in memory whole.
MAX_UNPACKED_BYTES = 500 * 2**20
MAX_XML_BYTES = 50 * 2**20
MAX_ARCHIVE_MEMBERS = 5000
MAX_PAGES = 2000
MAX_COPIED_PAGES = 300  # Of a PDF copy, which is built in memory.
MAX_PIXELS = 80_000_000
MAX_COLUMNS = 2000
MAX_LINE_CHARACTERS = 5_000_000
MAX_ATTACHMENT_DEPTH = 4
MAX_ATTACHMENTS = 200
MAX_MARKUP_DEPTH = 200
MAX_TABLE_CHARACTERS = 20_000_000  # Of a table inside a document, once its merged cells are filled.
