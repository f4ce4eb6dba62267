-- LuaJIT compiles a loop, patches side exits into it, unwinds an error, and calls C 1000 times.
local ffi = require("ffi")
ffi.cdef("int getppid(void);")

local sum = 0
for i = 1, 1000000 do
  if i % 3 == 0 then sum = sum + i elseif i % 7 == 0 then sum = sum - 1 end
end
for _ = 1, 1000 do ffi.C.getppid() end
print(sum, jit.status() and "compiled", pcall(error, "thrown"))
print(coroutine.wrap(function() coroutine.yield(sum) end)())
