// Nothing calls this, so the linker drops it. Its DWARF stays at address 0, and is long enough to
// reach over all the real code.
static inline __attribute__((always_inline)) void dropped_inner(void) {
  __asm__ volatile(".fill 0x8000, 1, 0x90");
}

void dropped(void) {
  __asm__ volatile(".fill 0x400, 1, 0x90");
  dropped_inner();
}
