"""How the extension module shares a process: the GIL, signals, threads, workers and libraries."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

import facefactor
from facefactor import NMF

Array = NDArray[Any]
PACKAGE = Path(facefactor.__file__).parent
SYSTEM_LIBSTDCXX = sorted(Path("/usr/lib").glob("*-linux-gnu/libstdc++.so.6"))


def run_python(code: str, **environment: str) -> str:
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def fit_codes(seed: int, n_jobs: int | None = None) -> Array:
    """Large enough for parallel loops."""
    X = np.random.default_rng(0).random((600, 500))
    return NMF(20, max_iter=5, tol=0, random_state=seed, n_jobs=n_jobs).fit_transform(X)


@pytest.mark.parametrize("n_jobs", [1, None])
def test_sigint_from_a_python_thread_interrupts_a_fit(n_jobs: int | None) -> None:
    """The timer's thread can send the signal only if the fit has released the GIL. The fit would take an hour."""
    X = np.random.default_rng(0).random((1000, 1000))
    model = NMF(50, tol=0, max_iter=10**6, n_jobs=n_jobs)
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    signal.signal(signal.SIGINT, previous_handler)
    assert not hasattr(model, "components_")
    assert model.set_params(max_iter=2).fit(X).n_iter_ == 2


def test_one_job_computes_on_the_calling_thread() -> None:
    X = np.random.default_rng(0).random((1000, 1000))
    process_start, thread_start = time.process_time(), time.thread_time()
    NMF(50, tol=0, max_iter=60, n_jobs=1).fit(X)
    assert time.thread_time() - thread_start > 0.9 * (time.process_time() - process_start)


def test_thread_count_and_concurrency_do_not_change_results() -> None:
    with ThreadPoolExecutor(4) as executor:
        for codes in executor.map(fit_codes, [0] * 4, [1, 2, -1, None]):
            assert_array_equal(codes, fit_codes(0))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_fit_works_in_joblib_workers_and_after_fork() -> None:
    expected = fit_codes(0)
    X = np.random.default_rng(0).random((600, 500))
    model = NMF(20, max_iter=5, tol=0, random_state=0)
    for backend in ("loky", multiprocessing.get_context("fork")):
        for codes in joblib.Parallel(2, backend=backend, timeout=120)([joblib.delayed(model.fit_transform)(X)] * 2):
            assert_array_equal(codes, expected)


def test_import_and_fit_change_no_process_setting() -> None:
    output = run_python("""
import locale, os, signal, sklearn.decomposition, threadpoolctl, numpy as np
def get_settings():
    pools = [pool for pool in threadpoolctl.threadpool_info() if "-facefactor" not in pool["filepath"]]
    flushes_denormals = np.float32(1e-30) * np.float32(1e-10) == 0
    return [pools, dict(os.environ), os.sched_getaffinity(0), signal.getsignal(signal.SIGINT), flushes_denormals,
            locale.setlocale(locale.LC_ALL), np.random.get_state()[2]]
before = get_settings()
import facefactor
thread_count = facefactor._core.get_thread_count()
for n_jobs in (None, 1):
    facefactor.NMF(8, n_jobs=n_jobs).fit(np.ones((500, 500)))
print(before == get_settings(), thread_count == facefactor._core.get_thread_count())
""")
    assert output.split() == ["True", "True"]


@pytest.mark.parametrize("preload", [[], SYSTEM_LIBSTDCXX], ids=["default", "system_libstdcxx"])
def test_module_imports_first_and_uses_its_own_libraries(preload: list[Path]) -> None:
    """On Debian 12 the system's libstdc++ is that of GCC 12. The other tests import NumPy and scikit-learn first."""
    output = run_python(
        """
import facefactor, numpy as np
print(facefactor.NMF(3).fit(np.ones((300, 300))).relative_error_ < 0.01)
try:
    facefactor.NMF(3).fit(-np.ones((300, 300)))
except ValueError:
    print(open("/proc/self/maps").read())
""",
        LD_PRELOAD=" ".join(map(str, preload)),
    )
    assert output.startswith("True")
    for name in ("dnnl", "tbb", "hwy", "gomp"):
        assert f"{PACKAGE}/lib/lib{name}-facefactor.so" in output
    assert "libQt" not in output
    assert "libopencv" not in output
