// Runs a program's tests on the device that LAMBENT_DEVICE names.
#include <lambent/lambent.hpp>

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>

namespace {

constexpr int skipped = 77;  // as CTest and scripts/test-gpu expect

// Empty if the device is there.
std::string why_absent() {
  try {
    const lambent::device device = lambent::device::best();
    const char* isa = std::getenv("LAMBENT_CPU_ISA");
    if (device.backend() == lambent::backend::cpu && isa != nullptr && device.info().language_version != isa) {
      return std::string("this processor lacks ") + isa;
    }
    std::printf("On %s (%s)\n", device.id().c_str(), device.info().name.c_str());
    return {};
  } catch (const lambent::device_error& absence) {
    return absence.what();
  }
}

// Oclgrind only reports what it finds, and carries on.
bool oclgrind_complained() {
  const char* path = std::getenv("OCLGRIND_LOG");
  if (path == nullptr) return false;
  lambent::default_queue().wait();
  std::ifstream log(path);
  const std::string complaints(std::istreambuf_iterator<char>(log), {});
  if (!complaints.empty()) std::printf("Oclgrind reported:\n%.8000s\n", complaints.c_str());
  return !complaints.empty();
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (const std::string reason = why_absent(); !reason.empty()) {
    std::printf("Skipped: %s\n", reason.c_str());
    return skipped;
  }
  const int status = RUN_ALL_TESTS();
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  if (status == 0 && tests.skipped_test_count() > 0 && tests.successful_test_count() == 0) return skipped;
  return oclgrind_complained() ? EXIT_FAILURE : status;
}
