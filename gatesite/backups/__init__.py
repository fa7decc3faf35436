"""Backups. Whatever the database, a backup is one SQLite file with the same tables.

Its table of migrations is its format version: a later release migrates a copy of it, then restores that.
"""
