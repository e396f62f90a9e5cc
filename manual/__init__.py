"""The files of docs/ as pages of the site: their search, the glossary, and each page's help."""
