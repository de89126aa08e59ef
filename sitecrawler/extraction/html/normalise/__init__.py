"""Markup that means one thing is rewritten in one form: tabs, code, tables, ticks, formulas."""
