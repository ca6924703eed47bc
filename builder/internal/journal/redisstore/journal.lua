-- The operations of journal.Store, each atomic. ARGV[1] names one, and every
-- reply is a list of texts. All that is stored is bounded by count.
-- The prefix is that of format version 1. A change that older records do not fit takes another.
local prefix = 'vector:'
local built, submitted, recent = prefix .. 'built', prefix .. 'submitted', prefix .. 'recent:'

-- touch makes member the newest of an order, and returns the one pushed out, if any.
local function touch(order, member, most)
  redis.call('ZADD', order, redis.call('INCR', prefix .. 'clock'), member)
  if redis.call('ZCARD', order) > tonumber(most) then
    return redis.call('ZPOPMIN', order)[1]
  end
end

-- file adds or removes a record under the keys in the named fields.
local function file(command, hash, ...)
  local record = cjson.decode(redis.call('HGET', submitted, hash) or '{}')
  for _, field in ipairs({ ... }) do
    for _, key in ipairs(record[field] or {}) do
      redis.call(command, prefix .. 'filed:' .. key, hash)
    end
  end
end

local operations = {}

-- keep stores a record in one of the two tables, and drops the one that it makes too old.
local function keep(table, hash, record, most)
  redis.call('HSET', table, hash, record)
  local oldest = touch(table .. ':order', hash, most)
  if oldest then
    if table == submitted then file('SREM', oldest, 'keys', 'claims') end
    redis.call('HDEL', table, oldest)
  end
end

function operations.add(hash, record, maxBuilt, caller, build, after, recentBuilds, maxCallers)
  if redis.call('HEXISTS', built, hash) + redis.call('HEXISTS', submitted, hash) > 0 then return { 'taken' } end
  local latest = cjson.decode(redis.call('LINDEX', recent .. caller, 0) or '{}').hash or string.rep('0', 64)
  if after ~= '' and after ~= latest then return { 'overtaken' } end
  keep(built, hash, record, maxBuilt)

  redis.call('LPUSH', recent .. caller, build)
  redis.call('LTRIM', recent .. caller, 0, recentBuilds - 1)
  local idlest = touch(prefix .. 'callers', caller, maxCallers)
  if idlest then redis.call('DEL', recent .. idlest) end
end

function operations.recent(caller)
  return redis.call('LRANGE', recent .. caller, 0, -1)
end

function operations.save(hash, record, maxBuilt, maxSubmitted)
  file('SREM', hash, 'keys', 'claims')
  for _, table in ipairs({ built, submitted }) do
    redis.call('HDEL', table, hash)
    redis.call('ZREM', table .. ':order', hash)
  end
  if cjson.decode(record).submittedAt then
    keep(submitted, hash, record, maxSubmitted)
    file('SADD', hash, 'keys', 'claims')
  else
    keep(built, hash, record, maxBuilt)
  end
end

function operations.get(hash)
  return { redis.call('HGET', submitted, hash) or redis.call('HGET', built, hash) or nil }
end

-- Lists come as JSON, since Lua cannot unpack more than a few thousand arguments.
function operations.filed(keys)
  local records, seen = {}, {}
  for _, key in ipairs(cjson.decode(keys)) do
    for _, hash in ipairs(redis.call('SMEMBERS', prefix .. 'filed:' .. key)) do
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
