"""The page, CSV and JSON of an audit."""
