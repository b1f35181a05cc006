"""One search: the chain, hedging, fusion, and reading the results."""
