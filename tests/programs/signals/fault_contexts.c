// Each kind of fault shows the program's own rip, stack pointer, registers and address.
#include <setjmp.h>
#include <sys/mman.h>

#include "signals.h"

static sigjmp_buf landing;
static siginfo_t seen_info;
static mcontext_t seen;
static greg_t expected_rip, expected_rsp;
static const long read_only = 1;
static char not_code[16];

HANDLER(on_fault) {
  seen_info = *info;
  seen = ((ucontext_t*)context)->uc_mcontext;
  siglongjmp(landing, 1);
}

// Runs `code` with rax = `operand`, and checks what the handler saw. The label 1 marks the rip.
#define FAULT(name, code)                                                    \
  FUNCTION void name(const void* operand, int number, const void* address) { \
    if (sigsetjmp(landing, 1) == 0) {                                        \
      __asm__ volatile(                                                      \
          "lea 1f(%%rip), %%rcx; mov %%rcx, %0; mov %%rsp, %1;"              \
          "mov $2, %%ecx; mov $11, %%r11d; stc;" code                        \
          : "=m"(expected_rip), "=m"(expected_rsp)                           \
          : "a"(operand), "m"(read_only)                                     \
          : "rcx", "rdx", "r11", "memory");                                  \
      CHECK(!"reached");                                                     \
    }                                                                        \
    check_context(operand, number, address);                                 \
  }

static void check_context(const void* operand, int number, const void* address) {
  CHECK(seen_info.si_signo == number);
  CHECK(seen.gregs[REG_RIP] == expected_rip && seen.gregs[REG_RSP] == expected_rsp);
  CHECK(seen.gregs[REG_RAX] == (greg_t)operand && seen.gregs[REG_RCX] == 2);
  CHECK(seen.gregs[REG_R11] == 11 && (seen.gregs[REG_EFL] & 1));
  const int reports_rip = number == SIGILL || number == SIGFPE;
  CHECK(seen_info.si_addr == (reports_rip ? (void*)expected_rip : address));
  printf("signal %d code %d\n", number, seen_info.si_code);
}

FAULT(loads, "1: mov (%%rax), %%rdx")
FAULT(stores_relative_to_rip, "1: mov %%rax, %3")
FAULT(calls_through, "1: call *(%%rax)")
FAULT(jumps_through, "1: jmp *(%%rax)")
FAULT(jumps_to, "mov %%rax, %0; jmp *%%rax; 1:")
FAULT(divides, "1: div %%rax")
FAULT(is_undefined, "1: ud2")
FAULT(is_no_instruction, "1: .byte 0x06")
FAULT(is_privileged, "1: hlt")
FAULT(breaks, "int3; 1:")

int main(void) {
  const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  for (int i = 0; i < 5; ++i) handle(numbers[i], on_fault, 0);
  const void* unmapped = (void*)0x1230;
  const void* past_file = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
  for (int round = 0; round < 2; ++round) {
    loads(unmapped, SIGSEGV, unmapped);
    loads(past_file, SIGBUS, past_file);
    stores_relative_to_rip(NULL, SIGSEGV, &read_only);
    calls_through(unmapped, SIGSEGV, unmapped);
    jumps_through(unmapped, SIGSEGV, unmapped);
    jumps_to(unmapped, SIGSEGV, unmapped);
    jumps_to(not_code, SIGSEGV, not_code);
    divides(NULL, SIGFPE, NULL);
    is_undefined(NULL, SIGILL, NULL);
    is_no_instruction(NULL, SIGILL, NULL);
    is_privileged(NULL, SIGSEGV, NULL);
    breaks(NULL, SIGTRAP, NULL);
  }
}
