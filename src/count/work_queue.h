#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

namespace callscope::count {

// Runs jobs in order on a thread of its own. After one throws, the rest are dropped.
class WorkQueue {
 public:
  WorkQueue() : worker_(std::async(std::launch::async, [this] { work(); })) {}
  WorkQueue(const WorkQueue&) = delete;
  WorkQueue& operator=(const WorkQueue&) = delete;
  ~WorkQueue() { add(nullptr); }

  void add(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    jobs_.push_back(std::move(job));
    added_.notify_one();
  }

  // Waits for all jobs, and throws what one of them threw.
  void finish() {
    add(nullptr);
    worker_.get();
  }

 private:
  void work() {
    while (const std::function<void()> job = take()) job();
  }

  std::function<void()> take() {
    std::unique_lock lock(mutex_);
    added_.wait(lock, [this] { return !jobs_.empty(); });
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<std::function<void()>> jobs_;
  std::future<void> worker_;
};

}  // namespace callscope::count
