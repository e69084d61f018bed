import pytest


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def canary(tmp_path):
    """A file of the machine's, in a folder of its own, that anyone who could find it could change."""
    (outside := tmp_path / "outside").mkdir(mode=0o777)
    (file := outside / "canary").write_text("tweet")
    file.chmod(0o666)
    yield file
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("canary", "tweet")]
