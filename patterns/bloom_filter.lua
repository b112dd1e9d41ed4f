-- bitmap  a plain string of bits
-- shape   a string, "bits hashes". With another shape the same bitmap would give false negatives.
-- The items follow the step, the number of bits and the number of hashes in ARGV.
local bitmap, shape = KEYS[1], KEYS[2]
local bits, hashes = tonumber(ARGV[2]), tonumber(ARGV[3])

local own_shape, stored_shape = ARGV[2] .. ' ' .. ARGV[3], redis.call('GET', shape)
if stored_shape and stored_shape ~= own_shape and ARGV[1] ~= 'clear' then
  return -1
end

-- Returns, for each item, 1 if all its bits were set. The positions are the 40-bit pieces of the
-- item's SHA-1, then of the SHA-1 of that in hex, and so on. They are independent, which keeps the
-- error rate of a small filter too.
local function probe(sets)
  local found, command = {}, sets and 'BITFIELD' or 'BITFIELD_RO'
  for index = 4, #ARGV do
    local digest, words = ARGV[index], {}
    for hash = 0, hashes - 1 do
      local at = hash % 4 * 10
      if at == 0 then
        digest = redis.sha1hex(digest)
      end
      -- In halves, since tonumber may stop at 32 bits.
      local high = tonumber(string.sub(digest, at + 1, at + 5), 16)
      local low = tonumber(string.sub(digest, at + 6, at + 10), 16)
      local count = #words
      words[count + 1], words[count + 2] = sets and 'SET' or 'GET', 'u1'
      words[count + 3], words[count + 4] = whole((high * 2 ^ 20 + low) % bits), sets and '1' or nil
    end
    found[index - 3] = math.min(unpack(redis.call(command, bitmap, unpack(words))))
  end
  return found
end

function steps.add()
  if not stored_shape then
    redis.call('SET', shape, own_shape)
  end
  return probe(true)
end

function steps.contains()
  return probe(false)
end

function steps.clear()
  return redis.call('DEL', bitmap, shape)
end

return run()
