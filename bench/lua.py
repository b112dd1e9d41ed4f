"""What each kind of work costs inside a script."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import servers, speed
from .resp import BenchError, Connection, in_batches
from .rows import LEVEL_WITH_REDIS, ScriptRow

STEPS = 1_000
ORDER = """local order = {id = 12345, name = 'Ann Smith', price = 34.5, paid = true,
    tags = {'red', 'green', 'blue'}, address = {city = 'Oslo', zip = '0150'}}"""


@dataclass(frozen=True)
class Work:
    """A script that takes STEPS steps, with `i` counting them, and returns their `total`."""

    name: str
    figure: str
    step: str
    total: int
    calls: int
    """Enough for about a tenth of a second."""
    before: str = ""

    def nanoseconds(self, binary: Path) -> float:
        loop = f"for i = 1, {STEPS} do {self.step} end"
        script = f"local total = 0 {self.before} {loop} return total"
        with servers.running(binary) as server, closing(Connection(server.port)) as connection:
            digest = connection.string(("SCRIPT", "LOAD", script)).decode()
            batches = list(in_batches([("EVALSHA", digest, "0")] * self.calls))
            seconds = speed.cpu_seconds_for(server, connection, batches)
            if (total := connection.call(f"EVALSHA {digest} 0")) != self.total:
                raise BenchError(f"the script gave {total!r}, not {self.total}")
        return seconds / (self.calls * STEPS) * 1e9


WORK = (
    Work(
        "lua-arithmetic",
        "five operators and a comparison",
        "local x = (i * 3 + 1) % 7 if x < 3 then total = total + x / 2 else total = total - 1 end",
        total=-358,
        calls=5_000,
    ),
    Work(
        "lua-calls",
        "a call of a function that calls another",
        "total = outer(total, i)",
        before="local function add(a, b) return a + b end "
        "local function outer(a, b) return add(a, b) + 1 end",
        total=501_500,
        calls=2_000,
    ),
    Work(
        "lua-pairs",
        "`pairs` over 10 fields",
        "for _, value in pairs(fields) do total = total + value end",
        before="local fields = {} for n = 1, 10 do fields['field' .. n] = n end",
        total=55_000,
        calls=300,
    ),
    Work(
        "lua-ipairs",
        "`ipairs` over 10 items",
        "for _, value in ipairs(items) do total = total + value end",
        before="local items = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}",
        total=55_000,
        calls=300,
    ),
    Work(
        "lua-insert",
        "`table.insert` at the end",
        "table.insert(items, i) total = total + items[i]",
        before="local items = {}",
        total=500_500,
        calls=1_500,
    ),
    Work(
        "lua-sub",
        "`string.sub` of 8 bytes",
        "total = total + #string.sub(text, i % 20 + 1, i % 20 + 8)",
        before="local text = 'bull:mail:12345:dependencies:processed'",
        total=8_000,
        calls=1_500,
    ),
    Work(
        "lua-match",
        "`string.match` with two captures",
        "local kind, id = string.match('session:12345:lock', '^(%a+):(%d+)') "
        "total = total + #kind + #id",
        total=12_000,
        calls=600,
    ),
    Work(
        "lua-gmatch",
        "`string.gmatch` over 6 words",
        "for word in string.gmatch('red,green,blue,cyan,black,white', '[^,]+') do "
        "total = total + #word end",
        total=26_000,
        calls=150,
    ),
    Work(
        "lua-math",
        "`math.floor`, `max` and `min`",
        "total = total + math.min(math.max(math.floor(i / 3), 10), 100)",
        total=85_105,
        calls=1_000,
    ),
    Work(
        "lua-bit",
        "`bit.band`, `bxor` and `lshift`",
        "total = total + bit.band(bit.bxor(i, bit.lshift(i, 3)), 255)",
        total=128_436,
        calls=1_000,
    ),
    Work(
        "lua-pcall",
        "`pcall` of a function that succeeds",
        "local _, value = pcall(double, i) total = total + value",
        before="local function double(n) return 2 * n end",
        total=1_001_000,
        calls=1_500,
    ),
    Work(
        "lua-cjson",
        "`cjson.encode` and `decode` of a record of 120 bytes",
        "total = total + cjson.decode(cjson.encode(order)).id",
        before=ORDER,
        total=12_345_000,
        calls=30,
    ),
    Work(
        "lua-cmsgpack",
        "`cmsgpack.pack` and `unpack` of the same",
        "total = total + cmsgpack.unpack(cmsgpack.pack(order)).id",
        before=ORDER,
        total=12_345_000,
        calls=30,
    ),
)

ROWS = tuple(ScriptRow(work.name, work.figure, work.nanoseconds, LEVEL_WITH_REDIS) for work in WORK)
