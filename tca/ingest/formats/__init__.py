"""Formats with a layout of their own, each recognised by its content."""
