"""Cells of any type and spelling in, one typed column out."""
