-- The operations of journal.Store, each atomic. ARGV[1] names one, and every
-- reply is a list of JSON texts. All that is stored is bounded by count.
local built, submitted = 'vector:built', 'vector:submitted'

-- touch makes member the newest of an order, and returns the one pushed out, if any.
local function touch(order, member, most)
  redis.call('ZADD', order, redis.call('INCR', 'vector:clock'), member)
  if redis.call('ZCARD', order) > tonumber(most) then
    return redis.call('ZPOPMIN', order)[1]
  end
end

-- file adds or removes a record under the keys in the named fields.
local function file(command, hash, ...)
  local record = cjson.decode(redis.call('HGET', submitted, hash) or '{}')
  for _, field in ipairs({ ... }) do
    for _, key in ipairs(record[field] or {}) do
      redis.call(command, 'vector:filed:' .. key, hash)
    end
  end
end

local operations = {}

function operations.saveBuilt(hash, record, maxBuilt, caller, build, recentBuilds, maxCallers)
  redis.call('HSET', built, hash, record)
  local oldest = touch(built .. ':order', hash, maxBuilt)
  if oldest then redis.call('HDEL', built, oldest) end

  redis.call('LPUSH', 'vector:recent:' .. caller, build)
  redis.call('LTRIM', 'vector:recent:' .. caller, 0, recentBuilds - 1)
  local idlest = touch('vector:callers', caller, maxCallers)
  if idlest then redis.call('DEL', 'vector:recent:' .. idlest) end
end

function operations.recent(caller)
  return redis.call('LRANGE', 'vector:recent:' .. caller, 0, -1)
end

function operations.saveSubmitted(hash, record, maxSubmitted)
  redis.call('HDEL', built, hash)
  redis.call('ZREM', built .. ':order', hash)
  file('SREM', hash, 'keys', 'claims')
  redis.call('HSET', submitted, hash, record)
  file('SADD', hash, 'keys', 'claims')
  local oldest = touch(submitted .. ':order', hash, maxSubmitted)
  if oldest then
    file('SREM', oldest, 'keys', 'claims')
    redis.call('HDEL', submitted, oldest)
  end
end

function operations.get(hash)
  return { redis.call('HGET', submitted, hash) or redis.call('HGET', built, hash) or nil }
end

-- Lists come as JSON, since Lua cannot unpack more than a few thousand arguments.
function operations.overlaying(keys)
  local records, seen = {}, {}
  for _, key in ipairs(cjson.decode(keys)) do
    for _, hash in ipairs(redis.call('SMEMBERS', 'vector:filed:' .. key)) do
      if not seen[hash] then
        seen[hash] = true
        records[#records + 1] = redis.call('HGET', submitted, hash) or nil
      end
    end
  end
  return records
end

function operations.settle(hashes)
  for _, hash in ipairs(cjson.decode(hashes)) do file('SREM', hash, 'keys') end
end

return operations[ARGV[1]](unpack(ARGV, 2)) or {}
