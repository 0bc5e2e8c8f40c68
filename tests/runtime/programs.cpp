// lambent::program. Each source is written once, in words that a prelude defines for OpenCL C and for CUDA C++.
#include "support/helpers.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <span>

namespace {

constexpr const char* opencl_prelude = R"(
#define KERNEL kernel
#define GLOBAL global
#define AND_LOCAL(name) , local int* name
#define DECLARE_LOCAL(name)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define GROUP_OF_8 __attribute__((reqd_work_group_size(8, 1, 1)))
#define X get_global_id(0)
#define Y get_global_id(1)
#define LANE get_local_id(0)
#define LANES get_local_size(0)
)";

constexpr const char* cuda_prelude = R"(
#define KERNEL __global__
#define GLOBAL
#define AND_LOCAL(name)
#define DECLARE_LOCAL(name) extern __shared__ int name[]
#define BARRIER __syncthreads()
#define GROUP_OF_8 __launch_bounds__(8)
#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define LANE threadIdx.x
#define LANES blockDim.x
)";

constexpr const char* kernels = R"(
KERNEL void add(GLOBAL const int* in, GLOBAL int* out, int amount) { out[X] += in[X] + amount + BIAS; }
typedef struct { char tag; long width; float scale; } Layout;
KERNEL void number(GLOBAL float* out, Layout layout) { out[Y * layout.width + X] = layout.scale * (10 * Y + X); }
KERNEL void reverse(GLOBAL int* values AND_LOCAL(shared)) {
  DECLARE_LOCAL(shared);
  shared[LANE] = values[X];
  BARRIER;
  values[X] = shared[LANES - 1 - LANE];
}
KERNEL void GROUP_OF_8 lanes(GLOBAL int* out) { out[X] = LANES; }
)";

struct Layout {
  char tag;
  long width;
  float scale;
};

using Add = void(const int*, int*, int);

class Programs : public OnDevice {
 protected:
  const bool is_cuda = device.backend() == lm::backend::cuda;
  const std::string prelude = is_cuda ? cuda_prelude : opencl_prelude;
  const std::filesystem::path folder = testing::TempDir() + "lambent-kernels-" + std::to_string(getpid());

  void SetUp() override {
    if (!has_own_memory) GTEST_SKIP() << "the device takes no source code";
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  lm::program build(const std::string& source = kernels, const std::string& options = "-DBIAS=0") const {
    return is_cuda ? lm::program::cuda(device, prelude + source, options)
                   : lm::program::opencl(device, prelude + source, options);
  }

  lm::program build_file(const std::filesystem::path& path) const {
    return is_cuda ? lm::program::cuda_file(device, path) : lm::program::opencl_file(device, path);
  }

  std::filesystem::path save(const char* name, const std::string& bytes) const {
    std::filesystem::create_directories(folder);
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }
};

TEST_F(Programs, ArraysTravelAsTheSignatureSaysAndEachItemRunsOnce) {
  const auto add = build().kernel<Add>("add");
  const std::vector<int> in = counting(1031);
  std::vector<int> out(1032, 1);
  add(queue, 1031, in, out, 2);
  EXPECT_EQ(out.back(), 1);
  out.pop_back();
  EXPECT_EQ(out, counting(1031, 3));
  expect_copied(4 * (1031 + 1032), 4 * 1032);

  const lm::buffer<int> resident(in);
  add(queue, 0, std::vector<int>(), resident, 1);
  add(1031, resident, resident, 1);
  lm::parallel_for(queue, 1031, [=](int i) { resident[i] -= i; });
  EXPECT_EQ(resident.to_vector(), counting(1031, 1));
}

TEST_F(Programs, AMutableArrayIsWrittenIfOnlyTheSignatureCallsItConst) {
  const auto add = build().kernel<void(const int*, const int*, int)>("add");
  std::vector<int> in = counting(100), out(100);
  add(queue, 100, in, out, 2);
  EXPECT_EQ(out, counting(100, 2));
  expect_copied(800, 400);
  const lm::buffer<int> resident(100);
  add(queue, 100, in, resident, 5);
  EXPECT_EQ(resident.to_vector(), counting(100, 5));
  add(queue, 100, in, std::as_const(out), 1);
  EXPECT_EQ(out, counting(100, 2));
}

TEST_F(Programs, ARecordedStepMaySwapTheirArguments) {
  const auto add = build().kernel<Add>("add");
  lm::buffer<int> older(std::vector{0}), newer(std::vector{1});
  lm::record(queue, [&] {
    add(queue, 1, newer, older, 0);
    std::swap(older, newer);
  }).run(11);
  EXPECT_EQ(newer[0], 144);
}

TEST_F(Programs, OptionsMakeDifferentPrograms) {
  const auto five = build(kernels, "-DBIAS=5").kernel<Add>("add"),
             six = build(kernels, " -D BIAS=6").kernel<Add>("add");
  const int in[] = {0};
  std::array out{0};
  five(queue, 1, in, out, 0);
  six(queue, 1, in, out, 0);
  EXPECT_EQ(out[0], 11);
}

TEST_F(Programs, TheLastExtentIsFastestAndStructsGoByValue) {
  const lm::buffer<float, 2> out(2, 3);
  build().kernel<void(float*, Layout)>("number")(queue, lm::range{2, 3}, out, {'a', 3, 0.5f});
  EXPECT_EQ(out.to_vector(), (std::vector{0.f, 0.5f, 1.f, 5.f, 5.5f, 6.f}));
}

TEST_F(Programs, SubspansAreSeenFromTheirStart) {
  const auto add = build().kernel<Add>("add");
  for (const int offset : {3, 1024}) {
    std::vector<int> expected = counting(4096), on_host = expected;
    const lm::buffer<int> resident(expected);
    add(queue, 2, resident.subspan(offset + 2048, 2), resident.subspan(offset, 2), 0);
    add(queue, 2, std::span(on_host).subspan(offset + 2048, 2), std::span(on_host).subspan(offset, 2), 0);
    for (const int i : {offset, offset + 1}) expected[i] += i + 2048;
    EXPECT_TRUE(resident.to_vector() == expected && on_host == expected) << offset;
  }
  if (is_cuda) return;
  const lm::buffer<int> values(counting(8));
  EXPECT_THAT(thrown<lm::unsupported_error>([&] { add(queue, 1, values, values.subspan(1), 0); }), mentions("overlap"));
  EXPECT_EQ(values.to_vector(), counting(8));
}

TEST_F(Programs, GroupsShareLocalArrays) {
  const auto reverse = build().kernel<void(int*, lm::local_array<int>)>("reverse");
  std::vector<int> values = counting(8);
  const lm::local_array<int> shared(4), huge(device.info().local_memory_bytes / 4 + 1);
  const auto refusal = [&](const auto& shape, const lm::local_array<int>& local) {
    return thrown<lm::usage_error>([&] { reverse(queue, shape, values, local); });
  };
  EXPECT_THAT(refusal(8, shared), mentions("programs.cpp", "argument 2 of reverse", "nd_range"));
  EXPECT_THAT(refusal(lm::nd_range{8, 4}, huge), mentions("local memory"));
  EXPECT_THAT(refusal(lm::nd_range{8, 3}, shared), mentions("does not divide"));
  EXPECT_THAT(refusal(lm::nd_range{1 << 20, 1 << 20}, shared), mentions("too large"));
  EXPECT_EQ(queue.stats().launches, 0U);
  reverse(queue, lm::nd_range{8, 4}, values, shared);
  EXPECT_EQ(values, (std::vector{3, 2, 1, 0, 7, 6, 5, 4}));
}

TEST_F(Programs, TheSourceMayLimitItsGroups) {
  const auto lanes = build().kernel<void(int*)>("lanes");
  std::vector<int> out(32);
  EXPECT_THAT(thrown<lm::usage_error>([&] { lanes(queue, lm::nd_range{32, 16}, out); }), mentions("8"));
  lanes(queue, 32, out);
  EXPECT_EQ(out, std::vector<int>(32, 8));
  EXPECT_EQ(is_cuda ? lanes.info().max_group_size() : lanes.info().required_group_size(), 8);
  EXPECT_THAT(lanes.info().source(), mentions("GROUP_OF_8"));
}

TEST_F(Programs, ARecordingKeepsTheKernel) {
  const lm::buffer<int> out(4);
  const lm::graph step = lm::record(queue, [&] {
    const auto add = build().kernel<Add>("add");
    std::vector<int> on_host(4);
    EXPECT_THAT(thrown<lm::usage_error>([&] { add(queue, 4, on_host, out, 0); }), mentions("argument 1 of add"));
    add(queue, 4, lm::buffer<int>(counting(4)), out, 1);
  });
  step.run(100);
  EXPECT_EQ(out.to_vector(), (std::vector{100, 200, 300, 400}));
}

TEST_F(Programs, AWrongSignatureOrNameIsRefused) {
  const lm::program program = build();
  const auto refusal = [&]<class Signature>(Signature*, const char* name = "add") {
    return thrown<lm::usage_error>([&] { program.kernel<Signature>(name); });
  };
  EXPECT_THAT(refusal(std::add_pointer_t<void(int*, int)>()), mentions("programs.cpp", "2 parameters", "declares 3"));
  EXPECT_THAT(refusal(std::add_pointer_t<void(long, int*, int)>()), mentions("parameter 1", "an array"));
  EXPECT_THAT(refusal(std::add_pointer_t<void(int*, int*, int*)>()), mentions("parameter 3"));
  EXPECT_THAT(refusal(std::add_pointer_t<void(int*, int*, float)>()), mentions("floating-point", "integer"));
  EXPECT_THAT(refusal(std::add_pointer_t<void(int*, int*, long)>()), mentions("8-byte", "4-byte"));
  EXPECT_THAT(refusal(std::add_pointer_t<void(double*, Layout)>(), "number"), mentions("8-byte", "4-byte"));
  EXPECT_THAT(refusal(std::add_pointer_t<Add>(), "ad"), mentions("'ad'", "add", "reverse"));
  EXPECT_NO_THROW(program.kernel<void(unsigned*, const lm::vec<int, 4>*, unsigned)>("add"));

  std::vector<int> out(1);
  const lm::queue elsewhere(lm::device::find("cpu"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { program.kernel<Add>("add")(elsewhere, 1, out, out, 0); }),
              mentions(device.id(), "cpu"));
}

TEST_F(Programs, ASourceThatDoesNotBuildGivesTheLog) {
  if (is_simulated) GTEST_SKIP() << "Oclgrind takes a failed build for a fault of the runtime";
  EXPECT_THAT(thrown<lm::build_error>([&] { build_file(save("broken.txt", "\nnonsense")); }), mentions("broken.txt"));
  EXPECT_THAT(thrown<lm::build_error>([&] { build(kernels, ""); }), mentions("programs.cpp", device.id(), "BIAS"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { build(std::string("\0", 1) + kernels); }), mentions("zero byte"));
}

TEST_F(Programs, FilesAreReadHoweverTheyWereSaved) {
  save("words.h", prelude + "#define VALUE 7\n");
  const std::string text = "#include \"words.h\"\r\n// note\rKERNEL void put(GLOBAL int* out) { out[0] = VALUE; }";
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) utf16 += {letter, '\0'};
  for (const std::string& bytes : {"\xef\xbb\xbf" + text, utf16}) {
    std::array out{0};
    build_file(save("put.txt", bytes)).kernel<void(int*)>("put")(queue, 1, out);
    EXPECT_EQ(out[0], 7);
  }
  EXPECT_THAT(thrown<lm::usage_error>([&] { build_file(folder / "absent"); }), mentions("absent", "No such file"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { build_file(folder); }), mentions("directory"));
  EXPECT_THAT(thrown<lm::usage_error>([&] { build_file(save("bare.txt", utf16.substr(2))); }), mentions("UTF-8"));
}

TEST_F(Programs, CudaKernelsAreNamedAsInCpp) {
  if (!is_cuda) GTEST_SKIP() << "OpenCL C has no namespaces or templates";
  const lm::program program = build(R"(
    struct Opaque;
    __device__ int kept;
    extern "C" __global__ void keep(const void* __restrict__, Opaque*, int value) { kept = value; }
    namespace solver {
    template <class T> __global__ void give(T* __restrict__ out) { *out = kept; }
    template __global__ void give<float>(float*);
    })");
  std::array out{0.f};
  program.kernel<void(const float*, const float*, int)>("keep")(queue, 1, out, out, 9);
  program.kernel<void(float*)>("solver::give<float>")(queue, 1, out);
  EXPECT_EQ(out[0], 9.f);
  EXPECT_THAT(thrown<lm::usage_error>([&] { program.kernel<void(int*)>("solver::give<int>"); }),
              mentions("template __global__ void solver::give<int>(int*)"));
}

TEST(ProgramDevices, ALanguageNeedsItsOwnBackEnd) {
  const lm::device cpu = lm::device::find("cpu");
  EXPECT_THAT(thrown<lm::unsupported_error>([&] { lm::program::opencl(cpu, ""); }), mentions("cpu", "OpenCL C"));
  EXPECT_THAT(thrown<lm::unsupported_error>([&] { lm::program::cuda(cpu, ""); }), mentions("cpu", "CUDA C++"));
}

}  // namespace
