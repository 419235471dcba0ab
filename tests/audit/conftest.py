import pytest
from household import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture(params=[True, False], ids=["payees", "no payees"])
def either(tmp_path, request):
    return Home(tmp_path, payees=request.param)
