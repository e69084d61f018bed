import pytest

from followthrough.graders.judge.calibration.cases import load_cases


@pytest.fixture(scope="session")
def cases():
    return load_cases()
