import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from peakscope.core.errors import PeakscopeError
from peakscope.core.formats.csv_export import to_csv
from peakscope.core.formats.spreadsheet import spreadsheet_text
from peakscope.core.session.hardware import DeviceInfo
from peakscope.core.session.model import Arm, DeviceRun, Point, Result, Session, State, Status, Tool
from support.foreign import CLPEAK_1, TABLE, figures, read

GERMAN = TABLE.replace(",", ";").replace(".", ",")
HEADER, _, BODY = TABLE.partition("\n")


def test_table():
    result = read(TABLE).runs[0].results[0]
    assert (result.test, result.x_unit) == ("table", "iteration")
    assert [(p.series, p.x, p.value, p.unit) for p in result.points if p.x == 2] == [
        ("Y", 2, 0.5, "s"),
        ("rate", 2, 2250, "GFLOPS"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        GERMAN,
        GERMAN.replace("1250", "1.250"),
        GERMAN.replace("1250", "1\xa0250"),
        GERMAN.replace(";", "\t"),
        "sep=;\n" + GERMAN,
        TABLE.replace("1250.75", '"1,250.75"'),
        TABLE.replace("0.5,", "500 ms,"),
        'Run of 5" fans, 2024,,\n2024,,\n,,\n' + TABLE.replace("\n", "\n,,\n"),
        "".join(f",{line},\n" for line in TABLE.splitlines()),
        "iteration,Y (s),rate\n-,s,TFLOPS\n" + BODY,
        TABLE.replace("Y (s)", '"Y\n(s)"'),
        TABLE.replace("\n2,", f"\n{HEADER}\n2,"),
        "".join(f"| {r.replace(',', ' | ')} |\n" for r in [HEADER, "--,--,--", *BODY.split()]),
    ],
)
def test_a_table_as_spreadsheets_write_it(text):
    session = read(text)
    assert (session.runs, session.warnings) == (read(TABLE).runs, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;a\n1;1.234\n2;2.345\n", "line 2: “1.234” is ambiguous"),
        ('x,a\n1,"1,234"\n', "line 2: “1,234” is ambiguous"),
        ("x;a\n1;1.5\n2;2,5\n", "decimal point on line 2"),
        ("x,a\n1,1,5\n", "more cells than the header"),
        ("1,2\n3,4\n", "no header"),
        ("x,a\n1,2\nx,b\n1,3\n", "second header on line 3"),
        ("x,a,kind\n1,2,copy\n1,3,triad\n", "seems to name the series"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(PeakscopeError, match=cause):
        read(text)


def test_cells_and_rows_left_out_are_named():
    session = read(TABLE.replace("0.5", "#DIV/0!") + "Total,1251,6.75\n4,0.3")
    assert [x for _, series, x in figures(session) if series == "Y"] == [1, 3]
    assert all(text in " ".join(session.warnings) for text in ("#DIV/0!", "Total", "0.3"))


def test_bits_are_not_taken_for_bytes():
    result = read("size (KiB),link (Gbps),copy (MB/s)\n4,10,500\n").runs[0].results[0]
    assert [(p.x, p.value, p.unit) for p in result.points] == [
        (4096, 10, "Gbps"),
        (4096, 0.5, "GB/s"),
    ]


def measured(name="Z9", value=2.5, arms=(None,)):
    points = [
        Point(series=name, x=1, unit="GB/s", status=Status.OK, value=value, rounds=((value,),)),
        Point(series=name, x=2, unit="GB/s", status=Status.FAILED, reason=name),
    ]
    results = [Result(test="transfer", revision=3, x_unit="bytes", points=points)]
    device = DeviceInfo(name=name, driver=name, kind="gpu")
    runs = [DeviceRun(device=device, arm=arm, results=results) for arm in arms]
    return Session(name=name, tool=Tool(name="Peakscope"), state=State.COMPLETE, runs=runs)


def rows_of(sessions):
    return list(csv.DictReader(io.StringIO(to_csv(sessions))))


def test_the_export_follows_the_contract():
    ok, failed = rows_of([measured()])
    assert ",".join(list(ok)[:10]) == "session,device,test,series,x,x_unit,value,unit,status,reason"
    assert (ok["device"], ok["x"], ok["value"], ok["low"]) == ("Z9", "1", "2.5", "2.5")
    assert (failed["value"], failed["status"], failed["reason"]) == ("", "failed", "Z9")


@pytest.mark.parametrize("text", ["=1+1", " +1", "-2+3", "@SUM(A1)", '"=1', "\t=1", "\x1b[2J"])
def test_text_is_never_a_formula_or_a_control_code(text):
    cell = spreadsheet_text(text)
    assert cell.isprintable() and cell.strip()[0] not in '=+-@"'
    assert rows_of([measured(text)])[0]["device"] == cell


NAMES = st.text(st.sampled_from("=+-@'\",;|\t\r\n\x1b <>`aé1."), min_size=1, max_size=8)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    NAMES | st.sampled_from(['{"format_version":2}', "<clpeak a=1>", "float : 1.00"]),
    st.floats(allow_nan=False, allow_infinity=False),
)
def test_the_export_reads_back(name, value):
    session = measured(name, value)
    back = read(to_csv([session]))
    assert (back.runs, back.tool, back.warnings) == (session.runs, session.tool, [])


def test_arms_and_sessions_stay_apart():
    experiment = measured(arms=(Arm(label="a"), Arm(label="b")))
    assert {row["device"] for row in rows_of([experiment])} == {"Z9 · a", "Z9 · b"}
    assert read(to_csv([experiment])).runs == experiment.runs
    both = read(to_csv([measured(value=1), measured(value=2)]))
    assert [figures(both, run)["transfer", "Z9", 1] for run in (0, 1)] == [1, 2]


def test_the_export_reads_back_from_a_german_spreadsheet():
    session, saved = read(CLPEAK_1), io.StringIO()
    for row in csv.reader(io.StringIO(to_csv([session]))):
        csv.writer(saved, delimiter=";").writerow([*row[:6], row[6].replace(".", ","), *row[7:]])
    assert figures(read(saved.getvalue())) == figures(session)
