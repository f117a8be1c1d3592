"""Writes the workbook and the Parquet file in this directory. Needs openpyxl and pyarrow."""

import datetime
import decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
DAYS = [datetime.date(2024, 2, day) for day in (26, 27, 28, 29)]


def write_workbook() -> None:
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["The data is on the next sheet."])
    sheet = book.create_sheet("Patients")
    sheet["B1"] = "Clinic export"
    sheet.append([])
    sheet.append([None, "smoker", "dose", "rs1", "site", "seen"])
    sheet.append([None, True, 0.1, 0, "north", DAYS[0]])
    sheet.append([None, False, "#N/A", 2, " south ", DAYS[1]])
    sheet.append([])
    sheet.append([None, None, -3, "1", "north", DAYS[2]])
    sheet.append([None, True, 12.25, None, None, DAYS[3]])
    broken = book.create_sheet("Broken")
    for cell in ["ratio", 1.5, "#DIV/0!", 2.5, 4]:
        broken.append([cell])
    book.save(HERE / "patients.xlsx")


def write_parquet() -> None:
    table = pa.table(
        {
            "smoker": [True, False, None, True],
            "dose": pa.array([0.1, None, -3, 12.25], pa.float32()),
            "rs1": pa.array([0, 2, 1, None], pa.int8()),
            "site": pa.array(["north", "south", "north", None]).dictionary_encode(),
            "seen": DAYS,
            "nothing": pa.nulls(4),
            "visits": [[1, 2], [], None, [3]],
            "price": [decimal.Decimal(price) for price in ("1.10", "-2.25", "0.00", "30.07")],
            "large": pa.array([2**32 - 1, 5, 6, 7], pa.uint32()),
            "moment": pa.array([1_700_000_000_000_000_000] * 4, pa.timestamp("ns")),
        }
    )
    pq.write_table(table, HERE / "patients.parquet", row_group_size=3, compression="zstd", store_schema=False)


if __name__ == "__main__":
    write_workbook()
    write_parquet()
