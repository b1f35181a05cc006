import pytest

from tests.rig.standins import StandIns


@pytest.fixture(scope="module")
def _stand_ins():
    with StandIns() as stand_ins:
        yield stand_ins


@pytest.fixture
def internet(_stand_ins):
    """Every stand-in under its real URL, as it was before any test scripted it."""
    hosts = dict(_stand_ins.hosts)
    _stand_ins.requests.clear()
    yield _stand_ins
    _stand_ins.hosts = hosts
