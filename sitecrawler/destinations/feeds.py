"""A CSV feed exporter that guards against formula injection."""

import json
from collections.abc import Mapping
from typing import Any

from scrapy.exporters import CsvItemExporter


class SafeCsvExporter(CsvItemExporter):
    """Puts an apostrophe before a cell that begins like a formula, so that a spreadsheet shows it as text."""

    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        if isinstance(value, list) and name == "infos":
            return json.dumps(value, ensure_ascii=False)
        cell = super().serialize_field(field, name, value)
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠"))
        return f"'{cell}" if is_formula else cell
