"""The store: a SQL catalog, with originals and Parquet page evidence beside it.

It keeps and finds, and decides nothing. No other folder knows SQL: they use `Storage`, `Catalog` and `Transaction`.
"""
