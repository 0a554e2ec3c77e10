"""Text tables as loggers, oscilloscopes and spreadsheets write them."""

import numpy as np
import pytest

from solvus import SolvusError, read_recording

VALUES = [0.5, -1.25, 2.0, 1234.5, 0.0, 7.75, 3.5, -2.5, 9.0, 4.25, 6.5, 1.5]


@pytest.fixture
def read(tmp_path):
    def run(text, **options):
        (tmp_path / "log.csv").write_text(text, "utf-8")
        return read_recording(tmp_path / "log.csv", **options)

    return run


def lines(row):
    return "".join(row(number, value) + "\n" for number, value in enumerate(VALUES))


FORMS = {
    "bare unit": "<Weld>\n<Id>7</Id>\n</Weld>\nms;I[A]\n" + lines(lambda n, v: f"{10 * n};{v}"),
    "unit row": "Time,I\n(µs),(A)\n" + lines(lambda n, v: f"{10_000 * n},{v}"),
    "aligned": "  Time (s)   I (A)\n" + lines(lambda n, v: f"{n / 100:10.2f}{v:9.2f}"),
    "comment marks": "# made by a logger\n# t I\n" + lines(lambda n, v: f"{n / 100} {v}"),
    "quoted": '"time_ms","I"\n' + lines(lambda n, v: f'"{10 * n}","{v:,}"'),
    "decimal comma": "Zeit [s];I\n" + lines(lambda n, v: f"{n / 100};{v};".replace(".", ",")),
    "one column": "Sample interval (ms): 10\nI\n" + lines(lambda n, v: str(v).replace(".", ",")),
    "rate in a cell": "Sample Rate,100,Hz\n\nIndex,I\n" + lines(lambda n, v: f"{n},{v}"),
    "rate in XML": "<SampleRate>100</SampleRate>\nI\n" + lines(lambda n, v: str(v)),
    "pandas index": ",time,I\n" + lines(lambda n, v: f"{n},{n / 100},{v}"),
    "labels": "weld,time,I,state\n" + lines(lambda n, v: f"A,{n / 100},{v},ok"),
    "epoch": "timestamp,I\n" + lines(lambda n, v: f"{1_700_000_000 + n / 100},{v}"),
    "midnight": "Date,Time,I\n"
    + lines(lambda n, v: f"01/02/2024,{'23:59:59' if n < 5 else '00:00:00'}.{(95 + n) % 100:02},{v}"),
    "Korean clock": "시각,I\n" + lines(lambda n, v: f"2024-02-01 오후 1:00:00.{n:02},{v}"),
    "Polish time": "Czas (s),I\n" + lines(lambda n, v: f"{n / 100},{v}"),
    "repeated header and notes": "time,I\n"
    + lines(lambda n, v: ("\ntime,I\n" if n == 9 else "") + f"{n / 100},{v}")
    + "Mean,3\nEnd",
    "early remark": "time,I\n" + lines(lambda n, v: "# arc on\n" * (n == 3) + f"{n / 100},{v}"),
    "short blocks": lines(lambda n, v: "time,I\n" * (n % 4 == 0) + f"{n / 100},{v}"),
    "result block": "Peak,Mean\n7,3\n8,2\n\ntime,I\n" + lines(lambda n, v: f"{n / 100},{v}"),
    "no header": lines(lambda n, v: f"{n / 100}\t{v}"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_waveform(read, form):
    [found] = read(FORMS[form]).waveforms
    assert (found.values.tolist(), found.rate, found.start, found.uneven_times) == (VALUES, 100, 0, None)
    assert found.name == ("channel 1" if form == "no header" else "I")


@pytest.mark.parametrize(
    ("rate", "decimals"), [(51200, 6), (204800, 7), (3000, 4), (10000, 3), (44100, 9), (1 / 0.3, 1)]
)
def test_rounded_stamps_give_the_true_rate(read, rate, decimals):
    found = read("time,x\n" + "".join(f"{n / rate:.{decimals}f},1\n" for n in range(3000)))["x"]
    assert found.rate == pytest.approx(rate, 1e-9)
    assert found.uneven_times is None


def test_dropped_samples_keep_their_times(read):
    times = np.delete(np.arange(500) / 1000, [7, 300, 301])
    found = read("time,x\n" + "".join(f"{time},1\n" for time in times))["x"]
    assert found.rate == 1000
    np.testing.assert_allclose(found.times, times)


def test_channels_side_by_side_have_their_own_times(read):
    found = read("Time,a,Time,b\n" + lines(lambda n, v: f"{n / 100},{v}," + (f"{n / 10},{v}" if n < 9 else ",")))
    assert [(one.rate, len(one)) for one in found.waveforms] == [(100, 12), (10, 9)]


def test_a_blank_is_missing_and_not_zero(read):
    found = read("time,I\n" + lines(lambda n, v: f"{n},{ {2: '', 10: 'n/a'}.get(n, v) }"))["I"]
    assert np.flatnonzero(np.isnan(found.values)).tolist() == [2, 10]


def test_t_is_a_temperature(read):
    assert list(read("T,I\n" + lines(lambda n, v: f"{20 + n},{v}"), rate=5).channels) == ["T", "I"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,I\n" + lines(lambda n, v: f"{n},{'OVER' if n == 9 else v}"), 'line 11 has "OVER" in "I"'),
        ("time,I\n" + lines(lambda n, v: f"{n},{'>10' if n == 9 else v}"), 'line 11 has ">10" in "I"'),
        ("I,U\n" + lines(lambda n, v: f"{'OVER' if n == 9 else v},1.5"), 'line 11 has "OVER" in "I"'),
        ("I,U\n" + lines(lambda n, v: f"{'OVER' if n == 2 else v},1.5"), 'line 4 has "OVER" in "I"'),
        ("time,I\n" + lines(lambda n, v: f"{n % 10},{v}"), "goes back from 9 s to 0 s"),
        ("time,I\n" + lines(lambda n, v: f"0,{v}"), "does not advance"),
        ("time (days),I\n" + lines(lambda n, v: f"{n},{v}"), 'in "days"'),
        ("time,I\n" + lines(lambda n, v: f"{n},{v}" + ",3" * (n == 9)), "line 11 has 3 cells"),
        ("time,I\n" + lines(lambda n, v: f"{n},{v}") + "12", "cut off in line 14"),
        ("time\tI\n" + lines(lambda n, v: f"{n}\t{991 + n:,}"), "decimals or thousands"),
        (lines(lambda n, v: str(v).replace(".", ",")), "one number or two"),
        ("Dear colleague,\nthe data follows.\n", "no rows of numbers"),
        ("", "is empty"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_is_unclear_is_named(read, text, message):
    with pytest.raises(SolvusError, match=rf"log\.csv.*{message}"):
        read(text)


def test_another_encoding(tmp_path):
    (tmp_path / "x.csv").write_text("time,Obciążenie\n" + lines(lambda n, v: f"{n},{v}"), "cp1250")
    assert list(read_recording(tmp_path / "x.csv", encoding="cp1250").channels) == ["Obciążenie"]
    with pytest.raises(SolvusError, match='no encoding "klingon"'):
        read_recording(tmp_path / "x.csv", encoding="klingon")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_degree_sign_is_not_taken_for_korean(tmp_path, encoding):
    (tmp_path / "x.csv").write_text("time,Température (°C)\n" + lines(lambda n, v: f"{n},{v}"), encoding)
    assert read_recording(tmp_path / "x.csv")["Température"].unit == "°C"
