"""Each request, call and result, read once for every check."""
