"""Office files and e-books to Markdown.

anydoc reads running text, after each format's module has put right what it would misread.
Workbooks are read here, since anydoc refuses large ones and drops cells without a word.
"""
