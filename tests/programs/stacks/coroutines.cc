// A C++20 coroutine has no stack of its own: its caller is whoever resumes it.
#include <coroutine>

#include "program.h"

struct Task {
  struct promise_type {  // NOLINT(readability-identifier-naming): the language's name.
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

Task ticker() {
  for (int i = 0; i < 30; ++i) {
    tick();
    co_await std::suspend_always{};
  }
}

FUNCTION void early(Task task) {
  for (int i = 0; i < 10; ++i) task.handle.resume();
}

FUNCTION void late(Task task) {
  for (int i = 0; i < 21; ++i) task.handle.resume();
}

int main() {
  const Task task = ticker();
  early(task);
  late(task);
}
