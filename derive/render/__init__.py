"""Turns terms, verdicts and derivations into text for people. It decides how things look and never what is true.

Importing this package loads nothing, so that the printers stay cheap for `derive verify`.
"""
