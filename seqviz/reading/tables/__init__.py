"""Data with columns or keys: delimited text, workbooks and JSON records."""
