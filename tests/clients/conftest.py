import os
import shutil

import pytest
from client_support import CLIENT


@pytest.fixture(scope="session", autouse=True)
def _node():
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    if shutil.which("node") is None:
        give_up("the JavaScript client's tests need Node on the PATH")
    if not (CLIENT / "node_modules" / "onnxruntime-web").is_dir():
        give_up("the JavaScript client's tests need `npm ci` in clients/javascript")
