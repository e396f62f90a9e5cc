"""Small files that expand hugely, opened by a process that has little memory."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from tests.pure.reading import write, zipped

OPEN_EACH = """
import json, resource, sys
from pathlib import Path
import openpyxl
from common.refusal import Refusal
from tests.pure.reading import exams_of

in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 250 * 2**20,) * 2)
causes = {}
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        causes[path.name] = " ".join(exams_of(path)[1].values())
    except Refusal as refusal:
        causes[path.name] = str(refusal)
print(json.dumps(causes))
"""
SHEET, STYLES, STRINGS = "xl/worksheets/sheet1.xml", "xl/styles.xml", "xl/sharedStrings.xml"
STRINGS_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def swollen(rows="", strings="", styles=""):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["exam_id", "report"])
    book.save(content)
    with zipfile.ZipFile(content) as packed:
        parts = {name: packed.read(name).decode() for name in packed.namelist()}
    parts[SHEET] = parts[SHEET].replace("</sheetData>", f"{rows}</sheetData>")
    parts[STYLES] = parts[STYLES].replace("</cellXfs>", f"{styles}</cellXfs>")
    if strings:
        parts[STRINGS] = f'<sst xmlns="{NAMESPACE}">{strings}</sst>'
        entry = f'<Override PartName="/{STRINGS}" ContentType="{STRINGS_TYPE}"/></Types>'
        parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", entry)
    return zipped(parts)


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is set from /proc.")
def test_each_is_refused_for_a_limit_and_none_fills_the_memory(tmp_path):
    first = '{"exam_id": 1, "report": "Clear."}\n'
    wide = json.dumps(dict.fromkeys(["exam_id", "report", *range(990)], 1))
    files = {
        "long-string.xlsx": swollen(strings=f"<si><t>{'a' * 30 * 2**20}</t></si>"),
        "many-strings.xlsx": swollen(strings="<si/>" * 2_000_000),
        "one-string-in-every-cell.xlsx": swollen(
            '<row><c t="s"><v>0</v></c></row>' * 10_000, f"<si><t>{'a' * 30_000}</t></si>"
        ),
        "styles.xlsx": swollen(styles="<xf/>" * 400_000),
        "long-row.xlsx": swollen(f"<row>{'<c/>' * 400_000}</row>"),
        "deep.xlsx": swollen("<a>" * 400_000 + "</a>" * 400_000),
        "far-row.xlsx": swollen('<row r="2000000000"><c><v>1</v></c></row>'),
        "far-cells.xlsx": swollen('<row><c r="XFD1"/></row>' * 10_000),
        "blank-lines.csv.gz": gzip.compress(b"exam_id,report" + b"\n" * 10**7),
        "array.jsonl.gz": gzip.compress(f'{first}{{"a": [{"{}," * 5_000_000}{{}}]}}'.encode()),
        "deep.jsonl.gz": gzip.compress(f'{first}{{"a": {"[" * 2**21}'.encode()),
        "wide.jsonl": f"{wide}\n" + '{"1":1}\n' * 10_000,
    }
    folder = write(tmp_path / "in", files)
    assert max(path.stat().st_size for path in folder.iterdir()) < 100_000
    done = subprocess.run([sys.executable, "-c", OPEN_EACH, folder], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    causes = json.loads(done.stdout)
    assert causes.keys() == files.keys()
    assert {name: cause for name, cause in causes.items() if "the limit" not in cause} == {}
