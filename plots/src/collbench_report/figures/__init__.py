"""One module per kind of figure: data in, a matplotlib Figure out."""
