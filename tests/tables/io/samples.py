"""A sample table, and helpers that serialize and read it."""

import io
import zipfile
from xml.sax.saxutils import escape

import pytest

from fm_lab.tables import BadInput, read_table

HEADER = ["id", "city", "area", "price"]
ROWS = [
    [f"{i % 7:03d}", ["Zürich", "Köln", "São Paulo"][i % 3], f"{40 + i}.5", str(900 + 7 * i)]
    for i in range(24)
]
TYPED_ROWS = [HEADER, *([a, b, float(c), int(d)] for a, b, c, d in ROWS)]


def format_rows(separator=",", rows=(HEADER, *ROWS), end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def build_workbook(*sheets, shared=(), merged=()):
    """Return an .xlsx file. A sheet is a list of rows, or the XML of its rows."""

    def format_cell(reference, value):
        if value is None:
            return ""
        if isinstance(value, str):
            return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{reference}"><v>{value}</v></c>'

    def format_row(r, row):
        return "".join(format_cell(f"{chr(65 + j)}{r}", value) for j, value in enumerate(row))

    buffer, numbers = io.BytesIO(), range(len(sheets))
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = '<Relationship Id="r{}" Type="' + office + '/{}" Target="{}"/>'
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as book:
        sheet_list = "".join(f'<sheet name="S{i}" sheetId="{i + 1}" r:id="r{i}"/>' for i in numbers)
        links = "".join(link.format(i, "worksheet", f"worksheets/{i}.xml") for i in numbers)
        main = link.format(0, "officeDocument", "xl/workbook.xml")
        book.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        xml = f'<workbook xmlns:r="{office}"><sheets>{sheet_list}</sheets></workbook>'
        book.writestr("xl/workbook.xml", xml)
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr("xl/sharedStrings.xml", f"<sst>{''.join(f'<si><t>{s}</t></si>' for s in shared)}</sst>")
        for i, rows in enumerate(sheets):
            if not isinstance(rows, str):
                rows = "".join(f'<row r="{r}">{format_row(r, row)}</row>' for r, row in enumerate(rows, 1))
            ranges = "".join(f'<mergeCell ref="{reference}"/>' for reference in merged)
            xml = f"<worksheet><sheetData>{rows}</sheetData><mergeCells>{ranges}</mergeCells></worksheet>"
            book.writestr(f"xl/worksheets/{i}.xml", xml)
    return buffer.getvalue()


def get_error_note(data, **options):
    with pytest.raises(BadInput) as caught:
        read_sample(data, **options)
    return caught.value.note


def read_cells(data, **options):
    return read_sample(data, **options).frame.to_numpy().tolist()


def read_sample(data, **options):
    return read_table(data.encode() if isinstance(data, str) else data, "f", **options)
