"""Bytes → cells → typed columns, with Polars."""
