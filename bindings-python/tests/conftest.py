import pytest
import ruddle


@pytest.fixture
def db():
    with ruddle.open() as database:
        yield database
