"""A model is one SQLite file, described by schema.sql."""
