#pragma once

#include "fake_gpu.hpp"
#include "support/helpers.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

// A driver starts once in a process, so each case has a child of its own, and this process never uses one. Returns the
// child's exit status, or -1 if it failed an expectation, crashed or hung.
int run_in_child(auto&& action) {
  constexpr int failed = 99;
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    int status = failed;
    EXPECT_NO_THROW(status = action());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? failed : status);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) != failed ? WEXITSTATUS(status) : -1;
}

void expect_in_child(auto&& action) {
  EXPECT_EQ(run_in_child([&] { return action(), 0; }), 0);
}

// "cuda" or "opencl".
inline const char* backend_under_test() { return std::getenv("LAMBENT_DEVICE"); }

inline long live(const char* kind) { return fake::state().live_objects[kind]; }
