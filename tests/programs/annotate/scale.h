#pragma once

__attribute__((always_inline)) static inline int scale(int value) {
  return (value ^ 5) * 3 % 1001;  // @inlined
}
