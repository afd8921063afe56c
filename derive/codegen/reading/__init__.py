"""Reads a Python function's source as terms, with NumPy's meaning of each operation, or refuses.

    source        finds the syntax tree, and the objects that its names stand for
    arrays        broadcasting, products and reductions on symbolic arrays
    library       the functions and methods that are understood
    interpreter   statements and expressions

Nothing of the function is run.
"""
