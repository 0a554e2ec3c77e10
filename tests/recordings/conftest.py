"""One small simulated recording, written in every format."""

import struct
import warnings
from types import SimpleNamespace

import h5py
import nptdms
import numpy as np
import pandas as pd
import pytest
import scipy.io
import soundfile
from vallenae import io as vallen

RATE = 2000
# Multiples of 1/128, which every format holds exactly.
SAMPLES = np.random.default_rng(0).integers(-127, 128, (700, 2)) / 128
TIMES = np.arange(len(SAMPLES)) / RATE
WAVELENGTHS = np.arange(400, 420) + 0.25
SPECTRA = np.random.default_rng(1).integers(0, 4000, (30, 20)) / 4
HITS = [(0.25, 1, 12, 7, 300, 55), (0.5, 2, 30, 21, 900, 71), (0.75, 1, 0, 1, 0, 41)]  # s, channel, µs, counts, µs, dB


def _rows(separator, *columns):
    return "".join(separator.join(map(str, row)) + "\r\n" for row in np.column_stack(columns).tolist())


def _tdms(path):
    with nptdms.TdmsWriter(str(path)) as writer:
        for part in np.array_split(SAMPLES, 3):
            timing = {"wf_increment": 1 / RATE, "unit_string": "V"}
            writer.write_segment(
                [nptdms.ChannelObject("weld", n, v.copy(), timing) for n, v in zip("ab", part.T, strict=True)]
            )


def _tdms_with_time(path):
    with nptdms.TdmsWriter(str(path)) as writer:
        for part in np.array_split(np.column_stack([TIMES * 1e3, SAMPLES]), 50):
            names = ["Time (ms)", "a", "b"]
            writer.write_segment(
                [nptdms.ChannelObject("weld", n, v.copy()) for n, v in zip(names, part.T, strict=True)]
            )


def _hdf5(path):
    with h5py.File(path, "w") as file:
        file.attrs["sample_rate"] = RATE
        for name, values in zip("ab", SAMPLES.T, strict=True):
            file.create_dataset(f"weld/{name}", data=values, compression="gzip").attrs["units"] = "V"


def _mat73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["signal"], file["Fs"], file["operator"] = SAMPLES.T, [[float(RATE)]], np.array([[75], [105]], "u2")
        file["operator"].attrs["MATLAB_class"] = np.bytes_("char")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def _lvm(path, x_columns):
    text = (
        f"LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t,\nX_Columns\t{x_columns}\n***End_of_Header***\t\n"
    )
    for part in np.array_split(SAMPLES, 2):
        text += "\t\nChannels\t2\t\t\nY_Unit_Label\tV\tV\t\nDelta_X\t0,0005\t0,0005\t\n***End_of_Header***\t\t\t\n"
        rows = (
            _rows("\t", TIMES[: len(part)], part)
            if x_columns == "One"
            else "\t" + _rows("\t", part).replace("\n", "\n\t")[:-1]
        )
        text += "X_Value\ta\tb\tComment\n" + rows.replace(".", ",")
    path.write_bytes(text.encode())


def _ocean_series(path):
    head = "Data from weld Node\n\rXAxis mode: Wavelengths\n>>>>>Begin Spectral Data<<<<<\n\t\t"
    rows = (f"11:22:12.{n:02}0\t{1469002932000 + 10 * n}\t" + _rows("\t", row[None]) for n, row in enumerate(SPECTRA))
    path.write_bytes((head + _rows("\t", WAVELENGTHS[None]) + "".join(rows)).encode())


def _ocean_single(path):
    head = (
        "SpectraSuite Data File\nNumber of Pixels in Processed Spectrum: 20\n>>>>>Begin Processed Spectral Data<<<<<\n"
    )
    path.write_bytes((head + _rows("\t", WAVELENGTHS, SPECTRA[0]) + ">>>>>End Processed Spectral Data<<<<<\n").encode())


def _listing(path):
    rows = "".join(
        f"  1  0 00:00:{hit[0]:010.7f}" + "".join(f"{value:6}" for value in hit[1:]) + "\r\n" for hit in HITS
    )
    head = "PCI2\r\n128  0 00:00:00.0000000 Running\r\n ID DD HH:MM:SS.mmmuuun  CH  RISE  COUN DURATION AMP\r\n"
    path.write_bytes((head + rows).encode())


def _aewin_waveform(path):
    head = (
        "SAMPLE INTERVAL (Seconds): 0.0005\nSIGNAL UNITS: volts\nNUMBER OF DATA POINTS PER WAVEFORM: 700\n"
        "CHANNEL NUMBER: 1\nTIME OF TEST: 0\n\n"
    )
    path.write_bytes((head + _rows(",", SAMPLES[:, 0])).encode())


def _message(kind, body):
    return struct.pack("<HB", len(body) + 1, kind) + body


def _dta(path):
    recorder = bytes([42]) + struct.pack("<HBHHBHHHHHhHH", 100, 2, 1, 17, 0, 1, 0, 1000, 0, 1, -2, 10, 40)
    parts = {5: bytes([4, 1, 3, 5, 6, 0]), 6: bytes([1, 8, 1, 1]), 20: bytes([1, 40]), 173: recorder}
    content = _message(41, b"\0\0\0PCI2") + _message(42, b"\0\0\0" + b"".join(map(_message, parts, parts.values())))
    for time, *values in (HITS[1], HITS[0], HITS[2]):
        ticks = round(time * 4e6).to_bytes(6, "little")
        content += _message(1, ticks + struct.pack("<BHHIB", *values))
    content += _message(173, b"\1" + ticks + struct.pack("<BB4h", 1, 0, 0, 16384, -32768, 1))
    for number in range(4):
        content += _message(2, (400_000 * number).to_bytes(6, "little") + struct.pack("<BhBB", 1, -16384, 1, 30))
    path.write_bytes(content)


def _pridb(path):
    with vallen.PriDatabase(str(path), "rwc") as database:
        with database.connection() as connection:
            connection.execute(
                "INSERT INTO ae_params (ID, SetupID, Chan, ADC_µV, ADC_TE, ADC_SS) VALUES (1,1,1,0.01,1,1)"
            )
        for time, channel, rise, counts, duration, level in HITS:
            volts = 1e-6 * 10 ** (level / 20)
            features = {"amplitude": volts, "duration": duration * 1e-6, "rise_time": rise * 1e-6, "counts": counts}
            database.write_hit(vallen.HitRecord(time=time, channel=channel, param_id=1, energy=5, rms=0, **features))


def _tradb(path):
    with vallen.TraDatabase(str(path), "rwc", compression=True) as database:
        with database.connection() as connection:
            connection.execute("INSERT INTO tr_params (ID, SetupID, Chan, ADC_µV, TR_mV) VALUES (1,1,1,1,7.8125)")
        for number, part in enumerate(np.split(SAMPLES[:, 0], 2)):
            stored = {"pretrigger": 0, "threshold": 0.01, "samplerate": RATE, "samples": 350, "data": part}
            database.write(vallen.TraRecord(time=number * 0.175, channel=1, param_id=1, trai=number + 1, **stored))


def _text(content, encoding="utf-8"):
    return lambda path: path.write_bytes(content.encode(encoding))


def _sound(**options):
    return lambda path: soundfile.write(path, SAMPLES, RATE, **options)


FRAME = pd.DataFrame({"Time (s)": TIMES, "a (V)": SAMPLES[:, 0], "b (V)": SAMPLES[:, 1]})
WAVEFORMS = {
    "16.wav": _sound(subtype="PCM_16"),
    "8.wav": _sound(subtype="PCM_U8"),
    "24.wav": _sound(subtype="PCM_24", format="WAVEX"),
    "float.wav": _sound(subtype="FLOAT"),
    "rf64.wav": _sound(subtype="PCM_32", format="RF64"),
    "sound.flac": _sound(),
    "waveform.tdms": _tdms,
    "timed.tdms": _tdms_with_time,
    "fields.npy": lambda path: np.save(path, np.rec.fromarrays([TIMES, *SAMPLES.T], names="t,a,b")),
    "arrays.npz": lambda path: np.savez_compressed(path, signal=SAMPLES.T, fs=RATE),
    "packed.mat": lambda path: scipy.io.savemat(
        path, {"run": {"x": SAMPLES, "dt": 1 / RATE, "who": "Kim"}}, do_compression=True
    ),
    "plain.mat": lambda path: scipy.io.savemat(path, {"t": TIMES, "cells": np.array([[*SAMPLES.T, "x"]], object)}),
    "version7.3.mat": _mat73,
    "groups.h5": _hdf5,
    "no-x.lvm": lambda path: _lvm(path, "No"),
    "one-x.lvm": lambda path: _lvm(path, "One"),
    "timed.csv": _text("Time (s),a (V),b (V)\r\n" + _rows(",", TIMES, SAMPLES)),
    "rate.txt": _text(
        "용접 시험 결과입니다\r\nSample rate: 2 kHz\r\n전류 (A)\t전압 (V)\r\n" + _rows("\t", SAMPLES), "euc_kr"
    ),
    "wide.txt": _text("Zeit;a;b\r\ns;°C;µm\r\n" + _rows(";", TIMES, SAMPLES).replace(".", ","), "utf-16"),
    "sheet.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "table.parquet": FRAME.to_parquet,
    "export.csv": _aewin_waveform,
    "continuous.tradb": _tradb,
}
SERIES = {
    "ocean.txt": _ocean_series,
    "spectra.npz": lambda path: np.savez(path, spectra=SPECTRA.T, wavelengths=WAVELENGTHS, rate=100),
    "spectra.csv": _text("time," + _rows(",", WAVELENGTHS[None]) + _rows(",", np.arange(30) / 100, SPECTRA)),
}
LISTS = {"listing.txt": _listing, "hits.DTA": _dta, "hits.pridb": _pridb}
EVERY = WAVEFORMS | SERIES | LISTS | {"single.txt": _ocean_single}


def pytest_generate_tests(metafunc):
    for argument, names in {
        "any_file": EVERY,
        "waveform_file": WAVEFORMS,
        "series_file": SERIES,
        "hit_file": LISTS,
    }.items():
        if argument in metafunc.fixturenames:
            metafunc.parametrize(argument, list(names))


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    """The folder that holds them all. It is shared between tests: do not change it."""
    folder = tmp_path_factory.mktemp("recordings")
    with warnings.catch_warnings(action="ignore"):
        for name, write in EVERY.items():
            write(folder / name)
    return folder


@pytest.fixture(scope="session")
def truth():
    return SimpleNamespace(rate=RATE, samples=SAMPLES, wavelengths=WAVELENGTHS, spectra=SPECTRA, hits=np.array(HITS))


@pytest.fixture(scope="session")
def assert_same():
    def check(found, expected):
        assert found.channels.keys() == expected.channels.keys()
        for name, channel in expected.channels.items():
            np.testing.assert_allclose(found[name].times, channel.times, rtol=0, atol=1e-9)
            if channel.kind == "hits":
                np.testing.assert_equal(found[name].features, channel.features)
            else:
                np.testing.assert_array_equal(found[name].values, channel.values)
                assert (found[name].rate, found[name].unit) == (channel.rate, channel.unit)

    return check
