"""redis-cli and redis-benchmark."""

import csv


def test_cli_one_shot(tool, protocol):
    def cli(line):
        return tool("redis-cli", f"-{protocol}", "--no-raw", *line.split()).stdout

    assert cli("SET greeting hello") == "OK\n"
    assert cli("GET greeting") == '"hello"\n'
    assert cli("GET missing") == "(nil)\n"
    assert cli("HSET user name Ada") == "(integer) 1\n"
    assert cli("HGETALL user") == {2: '1) "name"\n2) "Ada"\n', 3: '1# "name" => "Ada"\n'}[protocol]
    assert cli("INCR greeting") == "(error) ERR value is not an integer or out of range\n"


def test_cli_pipe(tool):
    inline = "".join(f"SET key:{i} {i}\r\n" for i in range(10_000))
    run = tool("redis-cli", "--pipe", stdin=inline + "*2\r\n$4\r\nINCR\r\n$5\r\nkey:7\r\n")
    assert (run.returncode, run.stdout.splitlines()[-1]) == (0, "errors: 0, replies: 10001")
    assert tool("redis-cli", "MGET", "key:7", "key:9999").stdout == "8\n9999\n"


def test_benchmark_default_run(tool):
    run = tool("redis-benchmark", "-n", "500", "--csv")
    # A server whose CONFIG GET is not understood draws a warning on stderr.
    assert (run.returncode, run.stderr) == (0, "")
    finished = {row["test"] for row in csv.DictReader(run.stdout.splitlines())}
    assert finished >= {"PING_INLINE", "SET", "GET", "SPOP", "ZPOPMIN", "MSET (10 keys)", "XADD"}
    assert tool("redis-cli", "GET", "counter:__rand_int__").stdout == "500\n"
