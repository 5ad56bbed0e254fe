"""Bytes → cells → typed columns. Only this package uses Polars."""
