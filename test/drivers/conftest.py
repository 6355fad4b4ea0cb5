from contextlib import ExitStack

import pytest
from support.devices.catalogue import bench_class


@pytest.fixture
def make_bench(driver_name, tmp_path):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(bench_class(driver_name)(tmp_path, **options))


@pytest.fixture
def bench(make_bench):
    return make_bench()
