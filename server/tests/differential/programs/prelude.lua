-- What every generated program may use. It is sent as one line, without these remarks.
local seen, kept, fuel = {}, {}, 40

-- Describes a value without its address. The sign of a NaN is the processor's choice.
local function show(value, depth)
  local kind = type(value)
  if kind == 'number' then return value ~= value and 'nan' or string.format('%.17g', value) end
  if kind == 'string' then return '<' .. value .. '>' end
  if kind == 'boolean' then return tostring(value) end
  if kind ~= 'table' or depth == 0 then return kind end
  local fields = {}
  for key, field in next, value do
    fields[#fields + 1] = show(key, 0) .. '=' .. show(field, depth - 1)
  end
  return '{' .. table.concat(fields, ',') .. '}#' .. #value
end

-- Notes its arguments for the reply, and returns them.
local function see(...)
  if #seen < 200 then
    local row, values = {}, {...}
    for i = 1, select('#', ...) do row[i] = show(values[i], 2) end
    seen[#seen + 1] = table.concat(row, ' ')
  end
  return ...
end

-- A function that may call others calls this first, which ends any recursion well short of the
-- limit on nested calls.
local function spend()
  fuel = fuel - 1
  if fuel < 0 then error('spent', 0) end
end

-- Has a closure called at the end, when the registers of its variables have been used again.
local function keep(closure)
  kept[#kept + 1] = closure
end

local function finish()
  fuel = 30
  for i = 1, math.min(#kept, 16) do see(pcall(kept[i], i)) end
  return seen
end
