"""Living in someone else's process: threads, forks, signals and progress. And the command, which has its own."""

import json
import multiprocessing
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import raytile
from raytile import _progress
from support import BALL, COMMAND, ENDLESS, SIZE, command, particles, pixels

KEPT = raytile.Renderer(particles(radii=0.5), size=SIZE)


class Enough(Exception):
    pass


def kept_picture(seed: int) -> raytile.Picture:
    return KEPT.render(seed=seed)


def test_threads_may_render_at_once() -> None:
    def fresh(seed: int) -> Any:
        return pixels(particles(radii=0.5), seed=seed, threads=1 + seed // 8)

    with ThreadPoolExecutor(8) as pool:
        np.testing.assert_array_equal(list(pool.map(kept_picture, range(16))), list(pool.map(fresh, range(16))))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_renders_even_if_its_parent_was_in_the_midst_of_it() -> None:
    expected, pictures = kept_picture(3), []

    def fork(share: float) -> None:
        if share > 0:
            with multiprocessing.get_context("fork").Pool(1) as pool:
                pictures.append(pool.apply_async(kept_picture, [3]).get(60))
            raise Enough

    with pytest.raises(Enough):
        KEPT.render(progress=fork, **ENDLESS)
    np.testing.assert_array_equal(pictures[0], expected)


def test_another_thread_runs_during_a_render_and_its_ctrl_c_stops_it() -> None:
    begun = threading.Event()

    def interrupt() -> None:
        begun.wait()
        signal.raise_signal(signal.SIGINT)

    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        raytile.render(BALL, progress=lambda _: begun.set(), **ENDLESS)
    thread.join()
    # The workers are free again.
    assert pixels(BALL).any()


def test_an_interrupted_file_stays_whole_and_resumes_only_with_the_same_arrays() -> None:
    def shares_until_saved(radius: float) -> list[float]:
        shares: list[float] = []

        def stop_once_saved(share: float) -> None:
            shares.append(share)
            if share > 0 and Path("a.png.raytile-resume").exists():
                raise Enough

        options: Any = ENDLESS | {"spp": 64, "progress": stop_once_saved}
        with pytest.raises(Enough, match="progress is saved"):
            raytile.render(particles(radii=radius) | {"lights": []}, output="a.png", **options)
        return shares

    Path("a.png").write_text("old")
    shares = shares_until_saved(1)
    assert Path("a.png").read_text() == "old" and shares == sorted(shares)
    assert shares_until_saved(1)[-1] > shares[-1]
    with pytest.raises(raytile.RenderWarning, match=r"the content of objects\[0\] has changed"):
        shares_until_saved(2)


@pytest.mark.parametrize(("is_watched", "quiet"), [(True, False), (True, True), (False, False)])
def test_the_bar_shows_only_to_people_and_leaves_nothing(
    is_watched: bool, quiet: bool, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    monkeypatch.setattr(_progress, "DELAY", 0)
    monkeypatch.setattr(_progress, "INTERVAL", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_watched)
    pixels(BALL, quiet=quiet)
    shown = capsys.readouterr().err
    assert ("100%" in shown and shown.endswith(" \r")) if is_watched and not quiet else not shown


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_rendering_catches_no_further_signal() -> None:
    pixels(BALL, output="a.png")
    (caught,) = (line.split()[1] for line in Path("/proc/self/status").read_text().splitlines() if "SigCgt" in line)
    assert not int(caught, 16) >> (signal.SIGTERM - 1) & 1


def test_the_command_starts_without_numpy_and_keeps_its_statuses() -> None:
    started = subprocess.run(
        [sys.executable, "-Ximporttime", "-m", "raytile", "-V"], check=True, capture_output=True, text=True
    )
    assert started.stdout == f"raytile {raytile.__version__}\n" and "numpy" not in started.stderr
    for arguments, status in ((["render", "none.toml"], 1), (["render"], 2)):
        assert subprocess.run([COMMAND, *arguments], check=False, capture_output=True).returncode == status


def test_the_command_ends_at_ctrl_c_without_a_traceback() -> None:
    Path("a.json").write_text(json.dumps(BALL))
    # The warning of the alpha that PPM lacks comes as the render begins.
    words = "render a.json -o a.ppm --size 4000x4000 --aa sobol --spp 65536 --set image.background=transparent"
    with subprocess.Popen([COMMAND, *words.split()], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr and "warning" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130


def test_bench_starts_the_command_and_not_the_bare_interpreter() -> None:
    Path("a.json").write_text(json.dumps(BALL))
    arguments = ["bench", "a.json", "--size=16x16", "--budget=0"]
    assert "a.json" in command(*arguments)
    assert b"a.json" in subprocess.check_output([sys.executable, "-m", "raytile", *arguments])
