"""The kinds of file that can be checked. They are here so that the pytest plugin knows them without the checker."""

NOTES_SUFFIXES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".ipynb")
