"""Sizes past which input is refused. Each is set well above real use, and listed in docs/reliability.md."""

# One document's file. JSON Lines, CSV and TSV are streamed and may be larger.
FILE_BYTES = 2**30
# The sum of the parts of a DOCX, XLSX, PPTX, OpenDocument or EPUB file, once unzipped.
UNPACKED_BYTES = 2**30
# A zip together with the zips inside it. It may unpack to ZIP_BYTES, or to ZIP_RATIO times its size if more.
ZIP_BYTES = 2**31
ZIP_RATIO = 100
ZIP_MEMBERS = 200_000
ZIP_NESTING = 5
PDF_PAGES = 20_000
# What the PDF parser may spend: time on one page, and memory on one file.
PDF_PAGE_SECONDS = 30
PDF_MEMORY_BYTES = 2**32
# One page of a picture file, and the time that OCR may spend on a page.
PICTURE_PIXELS = 250_000_000
OCR_PAGE_SECONDS = 240
# What the parser of DOC, RTF, OpenDocument and slides may spend on a file, and again for each 10 MiB of it.
OFFICE_SECONDS = 60
# One row of a table, or one line of a file that is read by lines.
ROW_CHARACTERS = 2**28
# Levels of JSON values.
# Rows times columns, in an ".xls" file that is HTML or XML.
MARKUP_TABLE_CELLS = 100_000_000
# Levels of JSON values, or of Markdown lists and quotations.
NESTING = 100
# Levels of HTML or DOCX elements. Their readers recurse, within Python's 1,000 frames.
ELEMENT_NESTING = 400
# In one part of a DOCX file, which is held as a tree.
DOCX_ELEMENTS = 20_000_000
# Levels of files inside files: attachments, forwarded messages, and what a Word file imports.
EMBEDDING = 10
SENTENCE_CHARACTERS = 20_000_000
# Documents times the neighbours wanted of each. They are all held, to be sorted.
NEAREST_PAIRS = 100_000_000
# Every pair, which is streamed; and the pairs in one XLSX file.
LISTED_PAIRS = 1_000_000_000
WORKBOOK_PAIRS = 10_000_000
# Sentence similarities that do not factor need a weight for every pair.
LCS_SENTENCES = 10_000
CUSTOM_SIMILARITY_SENTENCES = 5_000
EMBEDDING_SENTENCES = 10_000
# What the header of a file of word vectors may declare.
MODEL_WORDS = 50_000_000
MODEL_NUMBERS = 2**33
# The lcs and edit measures: each text; and a search, which may do the work of this much against as much.
ALIGNED_TEXT_CHARACTERS = 20_000
ALIGNED_SEARCH_CHARACTERS = 1_000_000
ALIGNED_SEARCH_TEXTS = 20_000
# Clustering holds a score for every document and topic.
TOPICS = 1_000
# One search query.
QUERY_CHARACTERS = 10_000
# Not a refusal: brackets that nest deeper in a query are ignored, with a note.
QUERY_DEPTH = 32
# A library's synonym list: all its entries, and the length of each.
SYNONYMS = 50_000
SYNONYM_CHARACTERS = 100
# Not a refusal: text that more checked documents share than the first is reported with the second as sources.
SOURCES_OF_SHARED_TEXT = 100
SOURCES_OF_WIDELY_SHARED_TEXT = 10
# One request to the web page: an upload's files together, and any other body.
UPLOAD_BYTES = 2**29
UPLOAD_FILES = 10_000
REQUEST_BYTES = 2**25
# How long the web page lets one file's parser, or one request's work, go without progress.
WORKER_SECONDS = 300
# Not a refusal: of more pairs than this, the web page's table keeps the best, and says so.
TABLE_PAIRS = 1_000_000
# The file of every pair, which the page offers beside such a table.
DOWNLOADED_PAIRS = 10_000_000
# A stored check's name, and a reviewer's note on one submission, in characters.
CHECK_NAME = 200
REVIEW_NOTE = 10_000
# One answer to an assistant: its JSON, past which it comes in parts, and the items that may be asked for.
ANSWER_CHARACTERS = 12_000
ANSWER_ITEMS = 100
