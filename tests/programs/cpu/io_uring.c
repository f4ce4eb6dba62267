// Writes ten lines through io_uring. Exits with 77 where the system forbids it.
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "program.h"

static struct io_uring_params layout;
static struct io_uring_sqe* entry;
static char* rings;
static int ring;

FUNCTION void write_line(void) {
  *entry = (struct io_uring_sqe){
      .opcode = IORING_OP_WRITE, .fd = 1, .off = -1, .addr = (long)"line\n", .len = 5};
  __atomic_add_fetch((unsigned*)(rings + layout.sq_off.tail), 1, __ATOMIC_RELEASE);
  CHECK(syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0) == 1);
  __atomic_add_fetch((unsigned*)(rings + layout.cq_off.head), 1, __ATOMIC_RELEASE);
}

int main(void) {
  ring = (int)syscall(SYS_io_uring_setup, 1, &layout);
  if (ring < 0) return 77;
  rings = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQ_RING);
  entry = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, ring, IORING_OFF_SQES);
  for (int i = 0; i < 10; ++i) write_line();
}
