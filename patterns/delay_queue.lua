-- A job is in exactly one of three sorted sets, scored by a time in microseconds:
--   waiting  by when it is due
--   claimed  by when it must be acknowledged
--   dead     by when its last attempt failed
-- Its member there is its serial number and then its id, so that ties go in order of arrival.
-- payloads  a hash from id to payload
-- states    a hash from id to "serial attempts is_last receipt". The field "" is the last serial.
-- workers   the wake-up list
local waiting, claimed, dead, payloads, states, workers = unpack(KEYS)

local SERIAL_DIGITS = 16
local NO_RECEIPT = '-'
-- How many overdue claims one claim deals with, so that no step is long.
local BATCH = 100
local ALL = -1

local now = clock()

local function find(id)
  local state = id ~= '' and redis.call('HGET', states, id)
  if state then
    local serial, attempts, is_last, receipt = string.match(state, '(%d+) (%d+) (%d) (.*)')
    return {
      id = id,
      serial = serial,
      member = serial .. id,
      attempts = tonumber(attempts),
      is_last = is_last == '1',
      receipt = receipt,
    }
  end
end

-- If eviction has taken part of the job, the rest goes too, or it would block those behind it.
local function find_member(set, member)
  local id = string.sub(member, SERIAL_DIGITS + 1)
  local job = find(id)
  if not job or job.member == member then
    if job and redis.call('HEXISTS', payloads, id) == 1 then
      return job
    end
    redis.call('HDEL', states, id)
    redis.call('HDEL', payloads, id)
  end
  redis.call('ZREM', set, member)
end

-- A receipt is good until another worker claims the job, so work that ends late is not done again.
local function find_claim(id, receipt)
  local job = find(id)
  return job and job.receipt == receipt and job
end

local function save(job)
  local state = { job.serial, whole(job.attempts), job.is_last and 1 or 0, job.receipt }
  redis.call('HSET', states, job.id, table.concat(state, ' '))
end

local function unlist(job)
  for _, set in ipairs({ claimed, waiting, dead }) do
    if redis.call('ZREM', set, job.member) == 1 then
      return
    end
  end
end

local function move(job, set, time)
  unlist(job)
  redis.call('ZADD', set, whole(time), job.member)
end

local function remove(job)
  unlist(job)
  redis.call('HDEL', states, job.id)
  redis.call('HDEL', payloads, job.id)
  if redis.call('EXISTS', payloads) == 0 then
    redis.call('DEL', states)
  end
end

local function fail(job, time, delay)
  if job.is_last then
    move(job, dead, time)
  else
    move(job, waiting, time + delay * 1000)
  end
end

local function take_back_overdue(count)
  local overdue =
    redis.call('ZRANGEBYSCORE', claimed, '-inf', whole(now), 'WITHSCORES', 'LIMIT', 0, count)
  for index = 1, #overdue, 2 do
    local job = find_member(claimed, overdue[index])
    if job then
      fail(job, tonumber(overdue[index + 1]), 0)
    end
  end
end

local function earliest(set)
  local found = redis.call('ZRANGE', set, 0, 0, 'WITHSCORES')
  return found[1], tonumber(found[2]) or math.huge
end

-- `at` is in milliseconds since 1970, or empty.
function steps.put(id, payload, delay, at)
  if redis.call('HSETNX', payloads, id, payload) == 0 then
    return 0
  end
  local serial = string.format('%0' .. SERIAL_DIGITS .. '.0f', redis.call('HINCRBY', states, '', 1))
  save({ id = id, serial = serial, attempts = 0, receipt = NO_RECEIPT })
  redis.call('ZADD', waiting, whole(at == '' and now + delay * 1000 or at * 1000), serial .. id)
  wake(workers)
  return 1
end

-- Returns the attempt's number, the id and the payload, or else 0 and the time until there may be
-- a job, which is -1 if there is none in sight.
-- At least one blocked worker must know that time. So a worker that stops waiting wakes another.
function steps.claim(receipt, ack_timeout, max_attempts, gives_up)
  take_back_overdue(BATCH)
  local member, due = earliest(waiting)
  if due > now then
    local _, deadline = earliest(claimed)
    local soonest = math.min(due, deadline)
    if soonest == math.huge then
      return { 0, -1 }
    elseif gives_up == '1' then
      wake(workers)
    end
    return { 0, math.max(to_ms(soonest - now), 0) }
  end
  local job = find_member(waiting, member)
  if not job then
    return { 0, 0 }
  end
  job.attempts, job.receipt = job.attempts + 1, receipt
  job.is_last = job.attempts >= tonumber(max_attempts)
  move(job, claimed, now + ack_timeout * 1000)
  save(job)
  wake(workers)
  return { job.attempts, job.id, redis.call('HGET', payloads, job.id) }
end

-- For a claim whose caller had stopped waiting. The job goes first again, and the attempt does not count.
function steps.unclaim(id, receipt)
  local job = find_claim(id, receipt)
  if job then
    local _, due = earliest(waiting)
    move(job, waiting, math.min(due, now))
    save({ id = id, serial = job.serial, attempts = job.attempts - 1, receipt = NO_RECEIPT })
    wake(workers)
  end
  return job and 1 or 0
end

function steps.ack(id, receipt)
  local job = find_claim(id, receipt)
  if job then
    remove(job)
  end
  return job and 1 or 0
end

function steps.extend(id, receipt, ack_timeout)
  local job = find_claim(id, receipt)
  if job then
    move(job, claimed, now + ack_timeout * 1000)
  end
  return job and 1 or 0
end

function steps.retry(id, receipt, delay)
  local job = find_claim(id, receipt)
  if job then
    fail(job, now, delay)
    job.receipt = NO_RECEIPT
    save(job)
    wake(workers)
  end
  return job and 1 or 0
end

function steps.cancel(id)
  local job = find(id)
  if not job or tonumber(redis.call('ZSCORE', claimed, job.member) or now) > now then
    return 0
  end
  remove(job)
  return 1
end

function steps.revive(id)
  take_back_overdue(ALL)
  local job = find(id)
  if not job or not redis.call('ZSCORE', dead, job.member) then
    return 0
  end
  move(job, waiting, now)
  save({ id = id, serial = job.serial, attempts = 0, receipt = NO_RECEIPT })
  wake(workers)
  return 1
end

function steps.dead_letters(first, last)
  take_back_overdue(ALL)
  local jobs = {}
  for _, member in ipairs(redis.call('ZRANGE', dead, first, last)) do
    local job = find_member(dead, member)
    if job then
      jobs[#jobs + 1] = { job.attempts, job.id, redis.call('HGET', payloads, job.id) }
    end
  end
  return jobs
end

function steps.counts()
  take_back_overdue(ALL)
  return { redis.call('ZCARD', waiting), redis.call('ZCARD', claimed), redis.call('ZCARD', dead) }
end

return run()
