-- Each algorithm returns whether `cost` fits, how much remains, and the time until it would fit.
-- It spends only if `spends` is "1". A refusal costs nothing. The key expires once it says nothing.
local key = KEYS[1]
local limit, period, burst = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local cost, spends = tonumber(ARGV[5]), ARGV[6] == '1'

-- A counter, which expires when its window ends.
function steps.fixed_window()
  local left = redis.call('PTTL', key)
  local used = left > 0 and tonumber(redis.call('GET', key)) or 0
  if used + cost > limit then
    return { 0, math.max(limit - used, 0), left }
  elseif not spends then
    return { 1, limit - used, 0 }
  end
  if left > 0 then
    redis.call('INCRBY', key, whole(cost))
  else
    redis.call('SET', key, whole(cost), 'PX', whole(period))
  end
  return { 1, limit - used - cost, 0 }
end

-- A sorted set of hits, scored by their time. A member is "before after": the running total on
-- either side of that hit. So any run of hits is summed by one subtraction, whatever they cost.
function steps.sliding_window()
  local WRAP = 2 ^ 52
  local function hit(rank)
    local found = redis.call('ZRANGE', key, rank, rank, 'WITHSCORES')
    if found[1] then
      local before, after = string.match(found[1], '(%d+) (%d+)')
      return {
        member = found[1],
        before = tonumber(before),
        after = tonumber(after),
        time = tonumber(found[2]),
      }
    end
  end

  local now, span = clock(), period * 1000
  redis.call('ZREMRANGEBYSCORE', key, '-inf', whole(now - span))
  local oldest, newest = hit(0), hit(-1)
  local total = newest and newest.after or 0
  local used = oldest and (total - oldest.before) % WRAP or 0

  if used + cost > limit then
    local function makes_room(leaving)
      return (total - leaving.after) % WRAP + cost <= limit
    end
    if not makes_room(oldest) then
      local low, high = 1, redis.call('ZCARD', key) - 1
      while low < high do
        local middle = math.floor((low + high) / 2)
        if makes_room(hit(middle)) then
          high = middle
        else
          low = middle + 1
        end
      end
      oldest = hit(low)
    end
    return { 0, math.max(limit - used, 0), to_ms(oldest.time + span - now) }
  elseif not spends then
    return { 1, limit - used, 0 }
  end

  local time, before = now, total
  -- Scores must differ to keep the order, even if the clock stands still or goes back.
  if newest and newest.time >= now then
    time, before = newest.time, newest.before
    redis.call('ZREM', key, newest.member)
  end
  redis.call('ZADD', key, whole(time), whole(before) .. ' ' .. whole((total + cost) % WRAP))
  redis.call('PEXPIRE', key, whole(to_ms(time + span - now) + 1))
  return { 1, limit - used - cost, 0 }
end

-- A leaky bucket, as the string "level time". A hit pours in one period's microseconds, and `limit`
-- of them drain each microsecond, so that no rate needs rounding.
function steps.funnel()
  local now, unit, level = clock(), period * 1000, 0
  local state = redis.call('GET', key)
  if state then
    local last_level, time = string.match(state, '(%d+) (%d+)')
    level = math.max(last_level - math.max(now - time, 0) * limit, 0)
  end
  local function remaining()
    return math.max(burst - math.ceil(level / unit), 0)
  end

  local excess = level - (burst - cost) * unit
  if excess > 0 then
    return { 0, remaining(), to_ms(excess / limit) }
  end
  if spends then
    level = level + cost * unit
    redis.call('SET', key, whole(level) .. ' ' .. whole(now), 'PX', whole(to_ms(level / limit) + 1))
  end
  return { 1, remaining(), 0 }
end

return run()
