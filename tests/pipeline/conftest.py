import pytest


@pytest.fixture
def yaml(tmp_path):
    """Writes a schema or settings to a file, and returns its path."""

    def written(text):
        path = tmp_path / "own.yaml"
        path.write_text(text)
        return path

    return written
