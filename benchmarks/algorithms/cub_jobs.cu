// CUB, Thrust and cuBLAS. CUB's temporary storage is allocated once, outside the timing.
#include "jobs.hpp"

#include <cublas_v2.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/sequence.h>
#include <thrust/transform.h>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>

#include <memory>
#include <stdexcept>

namespace benchmarks {
namespace {

using Word = std::uint32_t;

struct Xor {
  __device__ Word operator()(Word x, Word y) const { return x ^ y; }
};
struct Less {
  __device__ bool operator()(Word x, Word y) const { return x < y; }
};
struct IsEven {
  __device__ bool operator()(Word x) const { return x % 2 == 0; }
};
struct Product {
  const float *a, *b;
  __device__ float operator()(int i) const { return a[i] * b[i]; }
};

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
T* pointer(thrust::device_vector<T>& values) {
  return values.data().get();
}

template <class T>
std::vector<T> download(const T* values, std::size_t count) {
  std::vector<T> copy(count);
  check(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}

struct State {
  explicit State(const Inputs& inputs)
      : n(int(inputs.words.size())),
        words(inputs.words),
        out(n),
        values(n),
        spare_keys(n),
        spare_values(n),
        bins(256),
        a(inputs.a),
        b(inputs.b),
        c(n),
        storage(std::size_t{6} * n + (64 << 20)),
        bytes(storage.size()) {
    if (cublasCreate(&blas) != CUBLAS_STATUS_SUCCESS) throw std::runtime_error("cuBLAS does not start");
  }
  ~State() { cublasDestroy(blas); }

  void wait(cudaError_t status) {
    check(status);
    check(cudaDeviceSynchronize());
  }
  template <class T>
  void fetch(cudaError_t status, const T* result) {
    check(status);
    number = download(result, 1)[0];
  }

  int n;
  thrust::device_vector<Word> words, out, values, spare_keys, spare_values, bins;
  thrust::device_vector<float> a, b, c;
  thrust::device_vector<char> storage;
  std::size_t bytes;
  cub::DoubleBuffer<Word> keys, payload;
  cublasHandle_t blas = nullptr;
  double number = 0;
};

}  // namespace

Jobs cub_jobs(const Inputs& inputs) {
  const auto s = std::make_shared<State>(inputs);
  const int n = s->n;
  Word *words = pointer(s->words), *out = pointer(s->out), *bins = pointer(s->bins);
  float *a = pointer(s->a), *b = pointer(s->b), *c = pointer(s->c);
  void* storage = pointer(s->storage);
  const auto last_number = [=] { return s->number; };
  const auto contents = [](auto* values, std::size_t count) { return [=] { return digest(download(values, count)); }; };
  const auto unsort = [=] {
    s->out = s->words;
    thrust::sequence(s->values.begin(), s->values.end());
    s->keys = {out, pointer(s->spare_keys)};
    s->payload = {pointer(s->values), pointer(s->spare_values)};
    s->wait(cudaSuccess);
  };

  Jobs jobs;
  jobs["reduce"] = {[=] { s->fetch(cub::DeviceReduce::Sum(storage, s->bytes, words, bins, n), bins); }, last_number};
  jobs["reduce, by a lambda"] = {
      [=] { s->fetch(cub::DeviceReduce::Reduce(storage, s->bytes, words, bins, n, Xor{}, 0U), bins); }, last_number};
  jobs["transform"] = {
      [=] { thrust::transform(s->a.begin(), s->a.end(), s->b.begin(), s->c.begin(), cuda::std::plus<>{}); },
      contents(c, n)};
  const auto products = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Product{a, b});
  jobs["dot product"] = {[=] { s->fetch(cub::DeviceReduce::Sum(storage, s->bytes, products, c, n), c); }, last_number};
  jobs["scan"] = {[=] { s->wait(cub::DeviceScan::InclusiveSum(storage, s->bytes, words, out, n)); }, contents(out, n)};
  jobs["copy_if"] = {[=] { s->fetch(cub::DeviceSelect::If(storage, s->bytes, words, out, bins, n, IsEven{}), bins); },
                     [=] { return digest(download(out, std::size_t(s->number))); }};
  jobs["byte histogram"] = {
      [=] {
        const auto* samples = reinterpret_cast<const std::uint8_t*>(words);
        s->wait(cub::DeviceHistogram::HistogramEven(storage, s->bytes, samples, bins, 257, 0, 256, 4 * n));
      },
      contents(bins, 256)};
  jobs["sort"] = {[=] { s->wait(cub::DeviceRadixSort::SortKeys(storage, s->bytes, s->keys, n)); },
                  [=] { return digest(download(s->keys.Current(), n)); }, unsort};
  jobs["sort with values"] = {
      [=] { s->wait(cub::DeviceRadixSort::SortPairs(storage, s->bytes, s->keys, s->payload, n)); },
      [=] { return digest(download(s->payload.Current(), n)); }, unsort};
  jobs["sort, by a lambda"] = {
      [=] { s->wait(cub::DeviceMergeSort::StableSortKeys(storage, s->bytes, out, n, Less{})); }, contents(out, n),
      unsort};
  const auto keys = std::make_shared<thrust::device_vector<Word>>(keys_in_runs(inputs, mean_run));
  jobs["reduce by key"] = {[=] {
                             s->fetch(cub::DeviceReduce::ReduceByKey(storage, s->bytes, pointer(*keys), out, a, c, bins,
                                                                     cuda::std::plus<>{}, n),
                                      bins);
                           },
                           [=] { return digest(download(c, std::size_t(s->number))); }};
  jobs["scan by key"] = {
      [=] { s->wait(cub::DeviceScan::InclusiveSumByKey(storage, s->bytes, pointer(*keys), a, c, n)); }, contents(c, n)};
  jobs["exclusive scan by key"] = {
      [=] { s->wait(cub::DeviceScan::ExclusiveSumByKey(storage, s->bytes, pointer(*keys), words, out, n)); },
      contents(out, n)};
  for (const Word mean : mean_segments) {
    const auto offsets = std::make_shared<thrust::device_vector<int>>(offsets_of_segments(inputs, mean));
    const int segments = int(offsets->size()) - 1;
    jobs["segments of " + std::to_string(mean)] = {
        [=] {
          const int* starts = pointer(*offsets);
          s->wait(cub::DeviceSegmentedReduce::Sum(storage, s->bytes, a, c, segments, starts, starts + 1));
        },
        contents(c, segments)};
  }
  // cuBLAS takes columns first, so the factors change places.
  jobs["SGEMM"] = {[=] {
                     const float one = 1, zero = 0;
                     const int side = matrix_side;
                     const cublasStatus_t status = cublasSgemm(s->blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side,
                                                               &one, b, side, a, side, &zero, c, side);
                     s->wait(status == CUBLAS_STATUS_SUCCESS ? cudaSuccess : cudaErrorUnknown);
                   },
                   contents(c, matrix_side * matrix_side)};
  return jobs;
}

}  // namespace benchmarks
