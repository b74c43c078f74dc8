"""The command line's readers, on files from the formats' own writers."""

import collections
import json
import math
import os
import subprocess

import numpy as np
import pytest
import torch

POINTS = np.random.default_rng(0).normal(size=(300, 3)).astype(np.float32)
COLUMNS = {name: POINTS[:, axis] for axis, name in enumerate("xyz")}


def kernelscope(*words, limit=""):
    command = [os.environ["KERNELSCOPE_TEST_PROGRAM"], *map(str, words), "--json"]
    done = subprocess.run(["sh", "-c", limit + 'exec "$@"', "sh", *command], capture_output=True, text=True)
    if done.returncode == 3 and "this build has no" in done.stderr:
        pytest.skip(done.stderr)
    return done


def inspect(*words):
    done = kernelscope("inspect", *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def refusal(*words, limit=""):
    done = kernelscope("inspect", *words, limit=limit)
    assert done.returncode == 2, done.stdout + done.stderr
    return done.stderr


def holds_points(facts, clouds=1, tolerance=1e-6):
    assert (facts["points"], facts["clouds"]) == (len(POINTS), clouds)
    for key, reduce in ("min", np.min), ("max", np.max), ("mean", np.mean):
        np.testing.assert_allclose(facts[key], reduce(POINTS.astype(np.float64), axis=0), atol=tolerance)
    return True


def is_refused_when_cut(path):
    whole = path.read_bytes()
    for share in 0.3, 0.9:
        path.write_bytes(whole[: int(share * len(whole))])
        assert "cut short" in refusal(path)
    return True


class Graph:
    def __init__(self, **attributes):
        self.store = attributes


class Command:
    def __init__(self, line):
        self.line = line

    def __reduce__(self):
        return os.system, (self.line,)


SAVED = {
    "tensor": lambda t: t,
    "strided": lambda t: t.T.contiguous().T,
    "view": lambda t: torch.cat([t * 2, t], dim=1)[:, 3:],
    "channels first": lambda t: t.T[None].contiguous(),
    "parameter": torch.nn.Parameter,
    "ordered": lambda t: collections.OrderedDict(label=torch.zeros(300, dtype=torch.long), xyz=t.double()),
    "nested": lambda t: {"scene": {"coord": t, "name": "hall"}, "epoch": 3, "phase": t.cfloat()},
    "numpy": lambda t: {
        "coord": t.numpy(),
        "color": np.full((300, 3), 200, np.uint8),
        "scale": np.float32(2),
    },
    "fortran": lambda t: {"coord": np.asfortranarray(t.numpy()).astype(">f8")},
    "object": lambda t: Graph(pos=t, y=torch.tensor([3])),
}


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("options", [{}, {"pickle_protocol": 5}, {"_use_new_zipfile_serialization": False}])
def test_torch_save(tmp_path, form, options):
    torch.save(SAVED[form](torch.tensor(POINTS)), tmp_path / "a.pth", **options)
    assert holds_points(inspect(tmp_path / "a.pth"))
    assert is_refused_when_cut(tmp_path / "a.pth")


def test_a_pickles_code_is_never_run(tmp_path):
    command = Command(f"touch {tmp_path / 'ran'}")
    torch.save({"points": torch.tensor(POINTS), "hook": command}, tmp_path / "a.pt")
    assert inspect(tmp_path / "a.pt")["unused"]["arrays"] == ["hook"]
    torch.save(command, tmp_path / "b.pt")
    assert "never run" in refusal(tmp_path / "b.pt")
    assert not (tmp_path / "ran").exists()


def test_a_tuple_does_not_say_which_is_the_cloud(tmp_path):
    torch.save((np.abs(POINTS), POINTS), tmp_path / "a.pth")
    assert "--port=points=1" in refusal(tmp_path / "a.pth")
    assert holds_points(inspect(tmp_path / "a.pth", "--port=points=1"))


def test_python_numbers_are_parameters(tmp_path):
    xyz = torch.tensor(POINTS)[None]
    torch.save({"xyz": xyz, "new_xyz": xyz[:, :20], "radius": 0.7, "nsample": 8}, tmp_path / "a.pt")
    words = ["--input", tmp_path / "a.pt", "--out", tmp_path / "run", "--variant", "cpu", "--quick"]
    params = json.loads(kernelscope("run", "ball_query", *words).stdout)["cases"][0]["params"]
    assert (params["radius"], params["neighbours"]) == (0.7, 8)


def ball_query_params(path, *words):
    words = ["--input", path, "--out", path.with_suffix(".run"), "--variant", "cpu", "--quick", *words]
    return json.loads(kernelscope("run", "ball_query", *words).stdout)["cases"][0]["params"]


def test_python_strings_dtypes_and_lists_are_parameters(tmp_path):
    saved = {
        "xyz": torch.tensor(POINTS),
        "padding": "minus_one",
        "index_type": torch.int32,
        "radius": [0.5, 0.7],
    }
    torch.save(saved, tmp_path / "a.pt")
    assert "--sweep radius=0.5,0.7" in kernelscope("run", "ball_query", "--input", tmp_path / "a.pt").stderr
    params = ball_query_params(tmp_path / "a.pt", "--set", "radius=0.5")
    assert (params["padding"], params["index_type"]) == ("minus_one", "int32")


def test_hdf5_strings_and_attributes_are_parameters(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.update(xyz=POINTS, padding="minus_one")
        file.attrs.update(radius=0.7, nsample=8, index_type=np.bytes_("int32"))
    params = ball_query_params(tmp_path / "a.h5")
    assert [params[name] for name in ("padding", "radius", "neighbours", "index_type")] == [
        "minus_one",
        0.7,
        8,
        "int32",
    ]


def test_hdf5(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("data", data=POINTS.reshape(3, 100, 3), compression="gzip")
        file.update(label=[1, 2, 3], mask=np.zeros((3, 100), np.float32), title="text")
        file["link"] = h5py.ExternalLink("other.h5", "/")
    facts = inspect(tmp_path / "a.h5")
    assert holds_points(facts, clouds=3)
    assert sorted(facts["unused"]["arrays"]) == ["label", "link", "mask", "title"]
    assert is_refused_when_cut(tmp_path / "a.h5")
    with h5py.File(tmp_path / "b.h5", "w", libver="latest") as file:
        file["scan/0/table"] = np.rec.fromarrays([np.arange(300), *POINTS.T.astype(">f8")], names="id,x,y,z")
    assert holds_points(inspect(tmp_path / "b.h5"))


def test_hdf5_never_opens_another_file(tmp_path):
    h5py = pytest.importorskip("h5py")
    POINTS.tofile(tmp_path / "other")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("points", (300, 3), np.float32, external=[(str(tmp_path / "other"), 0, 3600)])
    assert "other files" in refusal(tmp_path / "a.h5")


def test_the_limit_on_memory_holds_before_anything_is_unpacked(tmp_path):
    h5py = pytest.importorskip("h5py")
    pa = pytest.importorskip("pyarrow")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("points", (200_000_000, 3), np.float32, compression="gzip")
    torch.save(torch.zeros(1, 3).expand(200_000_000, 3), tmp_path / "a.pt")
    zeros = pa.chunked_array([np.zeros(1_000_000, np.float32)] * 100)
    pytest.importorskip("pyarrow.feather").write_feather(
        pa.table(dict.fromkeys("xyz", zeros)), tmp_path / "a.feather", "zstd"
    )
    for name in "a.h5", "a.pt", "a.feather":
        assert "needs about" in refusal(tmp_path / name, limit="ulimit -v 2500000; ")


@pytest.mark.parametrize(
    "module, compression", [("parquet", "snappy"), ("parquet", "zstd"), ("feather", "lz4")]
)
def test_tables(tmp_path, module, compression):
    pa = pytest.importorskip("pyarrow")
    library = pytest.importorskip("pyarrow." + module)
    write = library.write_table if module == "parquet" else library.write_feather
    path = tmp_path / f"a.{module}"
    # Argoverse 2's columns.
    others = {
        "intensity": np.full(300, 7, np.uint8),
        "offset_ns": np.arange(300, dtype=np.int32),
        "log": ["a"] * 300,
    }
    write(
        pa.table({name: x.astype(np.float16) for name, x in COLUMNS.items()} | others),
        path,
        compression=compression,
    )
    facts = inspect(path)
    assert holds_points(facts, tolerance=2e-3)
    assert facts["intensity"]
    assert sorted(facts["unused"]["columns"]) == ["log", "offset_ns"]
    for table in (
        {"position": pa.StructArray.from_arrays(list(POINTS.T.copy()), "xyz")},
        {"points": pa.FixedSizeListArray.from_arrays(POINTS.ravel(), 3)},
    ):
        write(pa.table(table), path, compression=compression)
        assert holds_points(inspect(path))
    write(pa.table({"x": [1.0, None], "y": [2, 2], "z": [3.0, 3.0]}), path)
    assert inspect(path)["finite_points"] == 1
    assert is_refused_when_cut(path)


def test_waymos_range_images_become_points(tmp_path):
    pa = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    image = np.full((2, 4, 4), -1, np.float32)
    image[0, 1] = 10, 0.5, 0, 0  # the upper beam, 45 degrees to the vehicle's left
    image_key, calibration_key = "[LiDARComponent].range_image_return1.", "[LiDARCalibrationComponent]."
    tables = {
        "lidar": {
            "key.frame_timestamp_micros": [5, 6],
            "key.laser_name": pa.array([1, 1], pa.int8()),
            image_key + "values": pa.array([image.ravel()] * 2),
            image_key + "shape": pa.array([[2, 4, 4]] * 2, pa.list_(pa.int32(), 3)),
        },
        "lidar_calibration": {
            "key.laser_name": pa.array([1], pa.int8()),
            calibration_key + "extrinsic.transform": [[0.0, -1, 0, 1, 1, 0, 0, 0, 0, 0, 1, 2, 0, 0, 0, 1]],
            calibration_key + "beam_inclination.min": [-0.4],
            calibration_key + "beam_inclination.max": [0.4],
            calibration_key + "beam_inclination.values": pa.array([None], pa.list_(pa.float64())),
        },
    }
    for component, table in tables.items():
        (tmp_path / component).mkdir()
        parquet.write_table(pa.table(table), tmp_path / component / "segment.parquet")
        if component == "lidar":
            assert "lidar_calibration" in refusal(tmp_path / "lidar/segment.parquet")
    facts = inspect(tmp_path / "lidar/segment.parquet")
    planar = 10 * math.cos(0.2) / math.sqrt(2)
    assert facts["points"] == 1
    np.testing.assert_allclose(facts["mean"], [1 + planar, planar, 2 + 10 * math.sin(0.2)], rtol=1e-6)


def test_webp(tmp_path):
    image = pytest.importorskip("PIL.Image")
    texture = np.random.default_rng(0).integers(0, 256, (40, 106, 3), np.uint8)
    image.fromarray(texture[:, :100]).save(tmp_path / "left.webp", lossless=True)
    image.fromarray(texture[:, 6:]).save(tmp_path / "right.webp", quality=95)
    np.save(tmp_path / "disp.npy", np.full((40, 100), 6, np.float32))
    assert inspect(tmp_path)["truth"]["fits"] is True
    assert is_refused_when_cut(tmp_path / "left.webp")


def test_the_profilers_unescaped_names_are_kept(tmp_path):
    names = ['a "b" c', 'f("x", "y")', '{"k": "v", "j": "w"}', '5", tall']
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        for name in names:
            with torch.profiler.record_function(name):
                torch.ones(3)
    profile.export_chrome_trace(str(tmp_path / "a.json"))
    printed = kernelscope("trace", tmp_path / "a.json").stdout
    assert json.loads(printed)["nvtx_ranges"] == len(names)
    for name in names:
        assert json.dumps(name) in printed
