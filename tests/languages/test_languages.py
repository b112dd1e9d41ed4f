"""The clients of Java and Go, each on one server, under Sentinel and on a Cluster.

Their tests are in their own languages, and get the addresses from the environment.
"""

import os
import subprocess
from pathlib import Path

import clusters
import pytest
import sentinels
from clusters import HOST

HERE = Path(__file__).parent
MAVEN = ["mvn", "--batch-mode", "--quiet"]


@pytest.fixture(scope="module")
def addresses(tmp_path_factory):
    with (
        sentinels.Site(tmp_path_factory.mktemp("site")) as site,
        clusters.Cluster(tmp_path_factory.mktemp("cluster")) as cluster,
    ):
        alone = site.launch(sentinels.RUDDLE, ['save ""'])
        site.add_nodes()
        site.add_sentinels([sentinels.RUDDLE] * 2, [2, 2])
        cluster.create([clusters.RUDDLE] * 3)
        yield {
            "STANDALONE": f"{HOST}:{alone.port}",
            "SENTINEL": f"{HOST}:{site.sentinels[0].port}",
            "CLUSTER": cluster.nodes[0].address,
        }


def run(folder, command, addresses):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 900}
    ended = subprocess.run(command, cwd=folder, env=os.environ | addresses, **options)
    assert ended.returncode == 0, ended.stdout
    return ended.stdout


def test_go(addresses):
    assert run(HERE / "go", ["gofmt", "-l", "."], addresses) == ""
    run(HERE / "go", ["go", "test", "-count=1", "-vet=all", "."], addresses)


def test_node_redis_with_modules(addresses):
    run(HERE.parent / "clients/transports", ["node", "--test", "modules.test.js"], addresses)


def test_java(addresses):
    run(HERE / "java", [*MAVEN, "test"], addresses)


def test_the_java_example(addresses):
    command = [*MAVEN, "compile", "exec:java", f"-Dexec.args=redis://{addresses['STANDALONE']}"]
    printed = run(HERE.parents[1] / "examples/java", command, addresses)
    assert "5 of 8 buyers were let in, and 3 tickets were sold" in printed
