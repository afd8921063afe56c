"""Fits a user's table exactly: `sheets` opens the file, `columns` finds the cells, `decimals` reads them."""

from derive.fitting.model import TableFit, fit_file

__all__ = ["TableFit", "fit_file"]
