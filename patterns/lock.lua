-- holder  a string: the id of the hold, which expires with its lease
-- fence   a string: the last fencing token
-- waiters the wake-up list
local holder, fence, waiters = KEYS[1], KEYS[2], KEYS[3]

-- A token is the time, or the last token plus one if that is more. So tokens grow even if the data
-- is lost, and a lock that is not used again leaves no counter behind. The last token is kept for
-- as long as a clock might be set back.
local FENCE_MS = 3600000

local function raise_fence(token)
  if token > tonumber(redis.call('GET', fence) or 0) then
    redis.call('SET', fence, whole(token))
    redis.call('PEXPIREAT', fence, whole(to_ms(token) + FENCE_MS))
  end
end

-- Returns the token, or else 0 and what is left of the other's lease.
function steps.acquire(id, lease)
  -- A client may send a request twice, so a hold can find itself here.
  local current = redis.call('GET', holder)
  if current and current ~= id then
    local left = redis.call('PTTL', holder)
    return { 0, left < 0 and tonumber(lease) or left + 1 }
  end
  local token = math.max(clock(), tonumber(redis.call('GET', fence) or 0) + 1)
  redis.call('SET', holder, id, 'PX', lease)
  raise_fence(token)
  redis.call('DEL', waiters)
  return { token, 0 }
end

function steps.renew(id, lease)
  return redis.call('GET', holder) == id and redis.call('PEXPIRE', holder, lease) or 0
end

-- Redlock's renewal. It also tells this server of the token that the majority gave, and takes the
-- lock here if it is free, which counts from the next time on.
function steps.spread(id, lease, token)
  local renewed = steps.renew(id, lease)
  if renewed == 1 or redis.call('SET', holder, id, 'PX', lease, 'NX') then
    raise_fence(tonumber(token))
  end
  return renewed
end

function steps.release(id)
  if redis.call('GET', holder) ~= id then
    return 0
  end
  redis.call('DEL', holder)
  wake(waiters)
  return 1
end

return run()
