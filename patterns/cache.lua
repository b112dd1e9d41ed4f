-- entry    a string, so that a hit is a plain GET. Its first character says what it is:
--            =  the value follows
--            -  there is known to be no value
--            ?  a caller is loading it; the id of that load follows
--            !  the same, and others are waiting
-- waiters  the wake-up list
-- A load is stored only over its own mark. So one that a `set` or `delete` has overtaken is dropped.
local entry, waiters = KEYS[1], KEYS[2]

local function mark()
  return redis.call('GETRANGE', entry, 0, 0)
end

local function is_loading(id)
  local found = redis.call('GETRANGE', entry, 0, #id + 1)
  return found == '?' .. id or found == '!' .. id
end

-- Returns -1 and the entry, or 0 if the caller is to load it, or else the rest of the loader's lease.
function steps.begin(id, lease, has_waited)
  local found = redis.call('GET', entry)
  -- Whoever has waited may have taken a wake-up that is meant for all.
  if not found or is_loading(id) then
    local is_awaited = has_waited == '1' or mark() == '!'
    redis.call('SET', entry, (is_awaited and '!' or '?') .. id, 'PX', lease)
    return { 0 }
  elseif string.find(found, '^[?!]') then
    if mark() == '?' then
      redis.call('SETRANGE', entry, 0, '!')
    end
    return { math.max(redis.call('PTTL', entry), 0) + 1 }
  elseif has_waited == '1' then
    wake(waiters)
  end
  return { -1, found }
end

function steps.renew(id, lease)
  return is_loading(id) and redis.call('PEXPIRE', entry, lease) or 0
end

-- A ttl of 0 deletes.
function steps.set(content, ttl)
  local is_awaited = mark() == '!'
  if ttl == '0' then
    redis.call('DEL', entry)
  else
    redis.call('SET', entry, content, 'PX', ttl)
  end
  if is_awaited then
    wake(waiters)
  end
  return 1
end

function steps.finish(id, content, ttl)
  return is_loading(id) and steps.set(content, ttl) or 0
end

return run()
