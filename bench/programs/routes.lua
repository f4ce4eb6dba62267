-- A game script's diet: tables, methods, closures, strings and garbage, in a search for routes.
local SIZE = 100

local Heap = {}
Heap.__index = Heap

function Heap.new(less) return setmetatable({less = less}, Heap) end

function Heap:push(item)
  local i = #self + 1
  self[i] = item
  while i > 1 and self.less(self[i], self[i // 2]) do
    self[i], self[i // 2] = self[i // 2], self[i]
    i = i // 2
  end
end

function Heap:pop()
  local top, last = self[1], table.remove(self)
  if #self == 0 then return top end
  self[1] = last
  local i = 1
  while 2 * i <= #self do
    local child = 2 * i
    if child < #self and self.less(self[child + 1], self[child]) then child = child + 1 end
    if not self.less(self[child], self[i]) then break end
    self[i], self[child] = self[child], self[i]
    i = child
  end
  return top
end

local function make_map()
  local cells = {}
  for i = 1, SIZE * SIZE do cells[i] = string.format("%d:%d", i, math.random(9)) end
  return table.concat(cells, " ")
end

local function parse_map(text)
  local costs = {}
  for cell, cost in text:gmatch("(%d+):(%d+)") do costs[tonumber(cell)] = tonumber(cost) end
  return costs
end

local function distances_from_corner(costs)
  local distances = {}
  local queue = Heap.new(function(a, b) return a.distance < b.distance end)
  queue:push({cell = 1, distance = 0})
  while #queue > 0 do
    local nearest = queue:pop()
    if not distances[nearest.cell] then
      distances[nearest.cell] = nearest.distance
      for _, step in ipairs({-1, 1, -SIZE, SIZE}) do
        local cell = nearest.cell + step
        if costs[cell] and not distances[cell] then
          queue:push({cell = cell, distance = nearest.distance + costs[cell]})
        end
      end
    end
  end
  return distances
end

math.randomseed(1)
for _ = 1, tonumber(arg[1]) do
  local distances = distances_from_corner(parse_map(make_map()))
  table.sort(distances)
  print(distances[#distances // 2], distances[#distances])
end
