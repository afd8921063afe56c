- id: derive-check
  name: derive check
  description: Find wrong equations in TeX, Markdown, Quarto, R Markdown and notebooks.
  entry: derive check
  language: python
  files: (?i)\.(tex|md|markdown|qmd|rmd|ipynb)$
  # In one process, so that a chapter is read with the macros of the document that includes it.
  require_serial: true
