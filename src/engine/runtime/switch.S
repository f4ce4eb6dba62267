// The ways between translated code, the engine and the kernel. None of them writes to the
// program's stack, whose 128 bytes below the stack pointer may hold data.
#include <asm/unistd.h>

#include "engine/runtime/offsets.h"

        .intel_syntax noprefix
        .text

.macro  function name
        .globl  \name
        .hidden \name
        .type   \name, @function
        .p2align 4
\name:
.endm

.macro  label name
        .globl  \name
        .hidden \name
\name:
.endm

// The engine is compiled for SSE2, whose instructions leave the upper halves of wider registers
// alone. So these sixteen are all that it changes until it calls a library.
.macro  save_vectors
.irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  gs:[CALLSCOPE_VECTORS + 16 * \n], xmm\n
.endr
.endm

.macro  load_vectors
.irp    n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        movaps  xmm\n, gs:[CALLSCOPE_VECTORS + 16 * \n]
.endr
.endm

.macro  for_registers operation
        .set    slot, CALLSCOPE_REGISTERS
.irp    name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        \operation \name
        .set    slot, slot + 8
.endr
.endm

.macro  save_register name
        mov     gs:[slot], \name
.endm

.macro  load_register name
        mov     \name, gs:[slot]
.endm

// Translated code jumps here, with the number of its exit in the thread's state.
function callscope_enter_engine
        for_registers save_register
        mov     rsp, gs:[CALLSCOPE_ENGINE_STACK]
        pushfq
        pop     qword ptr gs:[CALLSCOPE_FLAGS]
        push    2                       // Clears the direction and alignment-check flags.
        popfq
        save_vectors
        mov     rdi, gs:[CALLSCOPE_THREAD]
        call    callscope_dispatch
// void callscope_resume_program(): goes on at the thread's `resume` address.
label callscope_resume_program
        load_vectors
        push    qword ptr gs:[CALLSCOPE_FLAGS]
        popfq
        for_registers load_register
        jmp     qword ptr gs:[CALLSCOPE_RESUME]
        .size   callscope_enter_engine, . - callscope_enter_engine

// A call missed the thread's cache of contexts, with its key in r9. This runs on the engine's stack,
// and only the status flags may change.
function callscope_context_miss
.irp    name, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
        push    \name
.endr
        mov     rdi, gs:[CALLSCOPE_THREAD]
        mov     rsi, r9
        call    callscope_fill_context_cache
.irp    name, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
        pop     \name
.endr
        ret
        .size   callscope_context_miss, . - callscope_context_miss

// long callscope_system_call(six arguments, number)
function callscope_system_call
        mov     rax, [rsp + 8]
        mov     r10, rcx
        syscall
        ret
        .size   callscope_system_call, . - callscope_system_call

// long callscope_program_call(six arguments, number): a system call on the program's behalf, which
// must not block while a signal waits for delivery. A handler that interrupts anything from the
// check to the `syscall` itself, where the kernel leaves a call to be restarted, resumes at
// callscope_program_call_abandoned.
function callscope_program_call
        mov     rax, [rsp + 8]
        mov     r10, rcx
        cmp     dword ptr gs:[CALLSCOPE_ATTENTION], 0
        jne     callscope_program_call_abandoned
label callscope_program_call_instruction
        syscall
label callscope_program_call_returned
        ret
label callscope_program_call_abandoned
        mov     rax, CALLSCOPE_RESTART
        ret
        .size   callscope_program_call, . - callscope_program_call

// long callscope_clone(five arguments, number, thread): the child starts on a new engine stack.
function callscope_clone
        push    rbx
        mov     rbx, [rsp + 16]
        mov     rax, r9
        mov     r10, rcx
        syscall
        test    rax, rax
        jz      1f
        pop     rbx
        ret
1:      mov     rdi, rbx
        call    callscope_start_thread
        ud2
        .size   callscope_clone, . - callscope_clone

// void callscope_exit_thread(status, in_use): the stack belongs to the next thread once `in_use`
// is clear.
function callscope_exit_thread
        mov     byte ptr [rsi], 0
        mov     eax, __NR_exit
        syscall
        ud2
        .size   callscope_exit_thread, . - callscope_exit_thread

// size_t callscope_copy(to, from, bytes): returns the bytes left when a fault stopped it.
function callscope_copy
        mov     rcx, rdx
label callscope_copy_instruction
        rep movsb
label callscope_copy_stopped
        mov     rax, rcx
        ret
        .size   callscope_copy, . - callscope_copy

// size_t callscope_load_word(to, from): the same for eight bytes, and much quicker.
function callscope_load_word
        mov     ecx, 8
label callscope_load_instruction
        mov     rax, [rsi]
        mov     [rdi], rax
        xor     eax, eax
        ret
        .size   callscope_load_word, . - callscope_load_word

// The kernel leaves the alignment-check flag as the program set it.
function callscope_signal_entry
        push    2
        popfq
        jmp     callscope_catch_signal
        .size   callscope_signal_entry, . - callscope_signal_entry

function callscope_signal_return
        mov     eax, __NR_rt_sigreturn
        syscall
        .size   callscope_signal_return, . - callscope_signal_return

        .section .note.GNU-stack, "", @progbits
