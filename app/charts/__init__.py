"""Altair builders: frames in, charts out.

Text from files goes into a chart only as data, never into a field name, a title or an expression.
"""
