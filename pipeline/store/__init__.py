"""The store: a SQL catalog, with originals and Parquet page evidence beside it."""
