"""Every table in one workbook, with typed cells: 4-2 does not become a date, nor -y>-ied a formula."""

import io
import math
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from morph.reporting.columns import is_percent

_MOST_ROWS = 1_048_575  # Excel's limit, less the header. A longer table goes on in another sheet.
_LONGEST_NAME = 26  # Of a sheet, leaving room for its number.


def workbook(tables: Mapping[str, pd.DataFrame]) -> bytes:
    buffer = io.BytesIO()
    with Workbook(buffer, {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # The same tables give the same bytes.
        for name, table in tables.items():
            for number, start in enumerate(range(0, len(table), _MOST_ROWS), 1):
                title = name[:_LONGEST_NAME] + (f" {number}" if start else "")
                _add_sheet(book, title, table.iloc[start : start + _MOST_ROWS])
    return buffer.getvalue()


def _add_sheet(book: Any, title: str, table: pd.DataFrame) -> None:
    sheet, bold, percent = (
        book.add_worksheet(title),
        book.add_format({"bold": True}),
        book.add_format({"num_format": 10}),
    )
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
    for place, name in enumerate(table.columns):
        sheet.set_column(place, place, max(12, len(name) + 3), percent if is_percent(name) else None)
        sheet.write_string(0, place, name, bold)
    for row, values in enumerate(zip(*(table[name].tolist() for name in table), strict=True), 1):
        for place, value in enumerate(values):
            if isinstance(value, str):
                if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would take it for markup.
                    sheet.write_rich_string(row, place, value[0], value[1], value[2:])
                elif value:
                    sheet.write_string(row, place, value)
            elif isinstance(value, bool):
                sheet.write_boolean(row, place, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, place, value)
            elif not pd.isna(value):
                sheet.write_string(row, place, str(value))
