-- Put before each of the other scripts, by the Python package and by the npm package alike.
-- A script fills `steps`, and ARGV[1] names the one to run. Durations are in milliseconds.
-- Processes of different releases share these keys, so their layouts can only be added to.

local steps = {}

-- Longer than any waiter takes from a refusal to its BLPOP.
local WAKE_MS = 10000

-- In microseconds, which a double holds exactly until the year 2255.
local function clock()
  local time = redis.call('TIME')
  return time[1] * 1000000 + time[2]
end

-- Lua would write a large number with an exponent.
local function whole(number)
  return string.format('%.0f', number)
end

local function to_ms(microseconds)
  return math.ceil(microseconds / 1000)
end

-- Waiters block on a list that holds one element at most. The one that gets it tries again, and
-- wakes the next if there is reason to. An element that nobody waited for costs one needless try.
local function wake(list)
  if redis.call('EXISTS', list) == 0 then
    redis.call('RPUSH', list, 1)
  end
  redis.call('PEXPIRE', list, WAKE_MS)
end

local function run()
  return steps[ARGV[1]](unpack(ARGV, 2))
end
