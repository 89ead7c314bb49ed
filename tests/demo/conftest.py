import socket

import pytest


@pytest.fixture(scope="session")
def model(trucidator_folder):
    from hsan import load

    return load(trucidator_folder, "torch")


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    return find


@pytest.fixture(scope="module")
def url(model, free_port):
    from hsan.demo.server import serving

    with serving(model, "127.0.0.1", free_port()) as page:
        yield page.local_url
