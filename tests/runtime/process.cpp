// What happens once in a process: LAMBENT_LOG, and the end of main. Each case runs in a fresh copy of this program.
#include "support/helpers.hpp"

#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>

namespace {

using testing::ExitedWithCode;

// Constructed before any driver starts, and so destroyed after the drivers have begun to unload.
std::optional<lm::queue> lasting_queue;
lm::buffer<int> lasting_buffer;

class Process : public testing::Test {
 protected:
  Process() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }

  const lm::device device = lm::device::best();
  const bool has_own_memory = device.backend() == lm::backend::cuda || device.backend() == lm::backend::opencl;
};

[[noreturn]] void launch_twice_with_log(const char* topics) {
  setenv("LAMBENT_LOG", topics, 1);
  std::vector<int> totals(25);
  try {
    for (int pass = 0; pass < 2; ++pass) lm::parallel_for(25, [&](int i) { totals[i] += i; });
  } catch (const lm::usage_error& error) {
    std::fputs(error.what(), stderr);
    std::exit(3);
  }
  std::exit(totals[24] == 48 ? 0 : 1);
}

TEST_F(Process, NothingIsLoggedUnasked) { EXPECT_EXIT(launch_twice_with_log(""), ExitedWithCode(0), testing::Eq("")); }

TEST_F(Process, LaunchesAndCopiesAreLogged) {
  const std::string up = "copy 100 bytes of totals to " + device.id() + ": the kernel reads it";
  const std::string down = "copy 100 bytes of totals from " + device.id();
  EXPECT_EXIT(launch_twice_with_log(" Copies , LAUNCHES"), ExitedWithCode(0),
              testing::AllOf(mentions("process.cpp:", "launch 25 items on " + device.id()),
                             testing::Conditional(has_own_memory, mentions(up, down), testing::Not(mentions("copy")))));
}

TEST_F(Process, CodeIsLoggedOnceAsItIsLoaded) {
  if (device.backend() == lm::backend::host) GTEST_SKIP() << "host loads no code";
  const std::string sign = device.backend() == lm::backend::cuda     ? ".entry"
                           : device.backend() == lm::backend::opencl ? "get_global_id"
                                                                     : device.info().language_version;
  EXPECT_EXIT(launch_twice_with_log("code"), ExitedWithCode(0),
              testing::AllOf(mentions("lambent: kernel", sign),
                             testing::Not(testing::ContainsRegex("lambent: kernel.*lambent: kernel"))));
}

TEST_F(Process, TheProfileIsPrintedAtExit) {
  const std::string bytes = has_own_memory ? "200" : "0";
  EXPECT_EXIT(launch_twice_with_log("profile"), ExitedWithCode(0),
              " 2 +[0-9.]+ +[0-9.]+ +" + bytes + " +" + bytes + " +" + device.id() + " .*process.cpp:");
}

TEST_F(Process, AMisspeltTopicIsRefusedWithTheChoices) {
  EXPECT_EXIT(launch_twice_with_log("copys"), ExitedWithCode(3),
              mentions("'copys'", "code, copies, launches, profile"));
}

[[noreturn]] void launch_twice_with_trace(const std::string& path) {
  setenv("LAMBENT_TRACE", path.c_str(), 1);
  launch_twice_with_log("");
}

TEST_F(Process, TheTraceHoldsCompilesCopiesAndKernels) {
  // The copy of this program that writes the file has another process id, so the name comes from the environment.
  setenv("TRACE_UNDER_TEST", (testing::TempDir() + "lambent-trace-" + std::to_string(getpid())).c_str(), 0);
  const std::string path = std::getenv("TRACE_UNDER_TEST");
  EXPECT_EXIT(launch_twice_with_trace(path), ExitedWithCode(0), testing::Eq(""));
  std::map<std::string, int> spans;
  for (const nlohmann::json& entry : nlohmann::json::parse(std::ifstream(path))) {
    if (entry["ph"] != "X") continue;
    ++spans[entry["cat"]];
    EXPECT_THAT(entry["args"]["place"].get<std::string>(), mentions("process.cpp:"));
  }
  std::remove(path.c_str());
  EXPECT_EQ(spans["kernel"], 2);
  EXPECT_EQ(spans["compile"], device.backend() == lm::backend::host ? 0 : 1);
  EXPECT_EQ(spans["upload"], has_own_memory ? 2 : 0);
  EXPECT_EQ(spans["download"], has_own_memory ? 2 : 0);
}

TEST_F(Process, ATraceThatCannotBeWrittenIsRefused) {
  EXPECT_EXIT(launch_twice_with_trace(testing::TempDir() + "no-such-folder/trace.json"), ExitedWithCode(3),
              mentions("LAMBENT_TRACE", "no-such-folder"));
}

[[noreturn]] void exit_with_work_in_flight() {
  lasting_queue.emplace(lm::device::best(), lm::profiling);
  lasting_buffer = lm::buffer<int>(counting(1000));
  for (int pass = 0; pass < 5; ++pass) lm::parallel_for(*lasting_queue, 1000, [](int i) { lasting_buffer[i] += i; });
  std::exit(0);
}

TEST_F(Process, HandlesMayOutliveMain) { EXPECT_EXIT(exit_with_work_in_flight(), ExitedWithCode(0), testing::Eq("")); }

}  // namespace
