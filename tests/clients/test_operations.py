"""What operators and their tools use to look inside a server."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import redis
from redis.cache import CacheConfig

# What redis_exporter turns into the metrics of the usual dashboards, and what clients check.
FIELDS = """
redis_version redis_mode os process_id run_id tcp_port uptime_in_seconds config_file role
connected_clients blocked_clients tracking_clients maxclients client_recent_max_input_buffer
used_memory used_memory_rss used_memory_peak used_memory_dataset maxmemory maxmemory_policy
mem_fragmentation_ratio loading rdb_changes_since_last_save rdb_last_save_time aof_enabled
rdb_last_bgsave_status aof_last_write_status total_connections_received rejected_connections
total_commands_processed instantaneous_ops_per_sec total_net_input_bytes total_net_output_bytes
expired_keys evicted_keys keyspace_hits keyspace_misses pubsub_channels total_error_replies
total_reads_processed total_writes_processed connected_slaves used_cpu_sys used_cpu_user
cluster_enabled
"""


def test_info_has_what_dashboards_read(r, port):
    info = r.info()
    assert set(FIELDS.split()) - set(info) == set()
    assert info["tcp_port"] == port
    status = Path(f"/proc/{info['process_id']}/status")
    if status.exists():
        resident = int(re.findall(r"VmRSS:\s*(\d+)", status.read_text())[0]) * 1024
        assert info["used_memory_rss"] == pytest.approx(resident, rel=0.5)


def test_info_counts_exactly(r):
    r.config_resetstat()
    r.set("k", "v" * 100_000, ex=100)
    r.mget("k", "k", "missing")
    with pytest.raises(redis.ResponseError):
        r.lpop("k")
    info = r.info("all")
    counters = ["keyspace_hits", "keyspace_misses", "total_commands_processed"]
    assert [info[name] for name in counters] == [2, 1, 4]
    assert info["total_net_input_bytes"] == pytest.approx(100_000, abs=300)
    assert info["total_net_output_bytes"] == pytest.approx(200_000, abs=300)
    assert info["errorstat_WRONGTYPE"] == {"count": 1}
    assert info["cmdstat_lpop"]["failed_calls"] == 1
    assert info["latency_percentiles_usec_set"]["p50"] > 0
    assert (info["db0"]["keys"], info["db0"]["expires"]) == (1, 1)


def test_a_client_is_found_by_name_and_killed(r, connect):
    victim = connect(client_name="victim", single_connection_client=True)
    [listed] = [client for client in r.client_list() if client["name"] == "victim"]
    assert victim.client_info()["addr"] == listed["addr"]
    assert r.client_kill_filter(addr=listed["addr"]) == 1
    with pytest.raises(redis.ConnectionError):
        victim.ping()


def test_the_client_side_cache(r, connect, wait_until):
    cached = connect(protocol=3, cache_config=CacheConfig())
    r.set("k", "old")
    r.config_resetstat()
    assert [cached.get("k") for _ in range(10)] == ["old"] * 10
    assert r.info("commandstats")["cmdstat_get"]["calls"] == 1
    r.set("k", "new")
    wait_until(lambda: cached.get("k") == "new")
    r.flushall()
    wait_until(lambda: cached.get("k") is None)


def test_monitor_and_the_slow_log(r, connect):
    r.config_set("slowlog-log-slower-than", 0)
    with connect().monitor() as monitor:
        r.set("k", 'say "hi"')
        seen = monitor.next_command()
    entries = r.slowlog_get()
    r.config_set("slowlog-log-slower-than", 10_000)
    assert (seen["command"], seen["client_type"], seen["db"]) == ('SET k say "hi"', "tcp", 0)
    assert b'SET k say "hi"' in [entry["command"] for entry in entries]


def test_the_command_table(r):
    table = r.command()
    assert len(table) == r.command_count()
    assert (table["mset"]["arity"], table["mset"]["step_count"]) == (-3, 2)
    assert r.command_getkeys("EVAL", "return 1", 2, "a", "b", "c") == ["a", "b"]
    assert {"ReJSON", "bf"} <= {module["name"] for module in r.info("modules")["modules"]}


def test_cli_surveys_the_keys(r, tool):
    r.mset({f"small:{i}": "v" for i in range(500)} | {"large": "v" * 5000})
    r.rpush("queue", *range(300))
    assert len(set(tool("redis-cli", "--scan", "--pattern", "small:*").stdout.split())) == 500
    biggest = tool("redis-cli", "--bigkeys").stdout
    assert re.search(r'Biggest string found "large" has 5000 bytes', biggest)
    assert re.search(r'Biggest +list found "queue" has 300 items', biggest)
    heaviest = tool("redis-cli", "--memkeys").stdout
    assert f'Biggest string found "large" has {r.memory_usage("large")} bytes' in heaviest


def test_cli_stat(r, port):
    r.mset({"a": 1, "b": 2})
    program = Path(os.environ["RUDDLE_REDIS_BIN"]) / "redis-cli"
    command = [program, "-h", "127.0.0.1", "-p", str(port), "--stat", "-i", "0.001"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as cli:
        lines = [cli.stdout.readline() for _ in range(4)]
        cli.kill()
    assert re.fullmatch(r"2 +[\d.]+[KM] +\d+ +0 +\d+ \(\+\d+\) +\d+ *\n", lines[3])


def test_cli_help_comes_from_the_server(tool):
    shown = tool("redis-cli", "help", "getrange").stdout
    assert "key start end" in shown and "Returns part of a string." in shown
