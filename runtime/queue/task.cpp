#include "queue/task.hpp"

#include "observe/log.hpp"

#include <pthread.h>
#include <thread>

namespace lambent::detail {
namespace {

std::atomic<int> running_tasks = 0;
std::atomic<bool> finishing_tasks = false;

// Counts a thread until it has let go of all that its work holds.
struct TaskCount {
  TaskCount() { ++running_tasks; }
  ~TaskCount() {
    --running_tasks;
    running_tasks.notify_all();
  }
};

}  // namespace

std::shared_ptr<Task> Task::start(std::function<double()> work) {
  [[maybe_unused]] static const int forgetting = pthread_atfork(nullptr, nullptr, [] { running_tasks = 0; });
  auto started = std::make_shared<Task>();
  std::thread([task = started, work = std::move(work), count = std::make_unique<TaskCount>()]() mutable {
    try {
      task->seconds_ = work();
      task->succeeded_ = true;
    } catch (const std::exception&) {
      task->failure_ = std::current_exception();
    }
    task->done_ = true;
    task->done_.notify_all();
    work = nullptr;
    task = nullptr;
    count = nullptr;
  }).detach();
  return started;
}

Task::~Task() {
  try {
    if (failure_ != nullptr) std::rethrow_exception(failure_);
  } catch (const std::exception& failure) {
    print_message(fmt::format("warning: nothing waited for work that failed: {}", failure.what()));
  }
}

bool Task::known() {
  if (!done_) process_.require_own("a run or a prefetch");
  return done_;
}

bool Task::join() {
  if (!known()) done_.wait(false);
  return succeeded_;
}

double Task::wait_for_seconds() {
  join();
  const std::lock_guard lock(failure_mutex_);
  if (failure_ != nullptr) std::rethrow_exception(std::exchange(failure_, nullptr));
  return seconds_;
}

void Task::finish_all() {
  finishing_tasks = true;
  while (const int running = running_tasks) running_tasks.wait(running);
  finishing_tasks = false;
}

bool Task::winding_down() { return finishing_tasks; }

}  // namespace lambent::detail
