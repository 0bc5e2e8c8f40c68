// Boost.Compute, on Lambent's own OpenCL queue. It has no histogram.
#include "jobs.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/function.hpp>

#include <memory>

namespace benchmarks {
namespace {

namespace compute = boost::compute;
using Word = compute::uint_;

struct State {
  State(const Inputs& inputs, void* native)
      : queue(static_cast<cl_command_queue>(native)),
        words(inputs.words, queue),
        out(words, queue),
        values(words, queue),
        a(inputs.a, queue),
        b(inputs.b, queue),
        c(a, queue) {}

  template <class T>
  double contents(const compute::vector<T>& array, std::size_t count = SIZE_MAX) {
    std::vector<T> copy(array.size());
    compute::copy(array.begin(), array.end(), copy.begin(), queue);
    return digest(copy, count);
  }

  compute::command_queue queue;
  compute::vector<Word> words, out, values;
  compute::vector<float> a, b, c;
  double number = 0;
};

}  // namespace

Jobs boost_compute_jobs(const Inputs& inputs, void* opencl_queue) {
  const auto s = std::make_shared<State>(inputs, opencl_queue);
  BOOST_COMPUTE_FUNCTION(Word, exclusive_or, (Word x, Word y), { return x ^ y; });
  BOOST_COMPUTE_FUNCTION(bool, is_less, (Word x, Word y), { return x < y; });
  BOOST_COMPUTE_FUNCTION(bool, is_even, (Word x), { return x % 2 == 0; });
  const auto finished = [=](auto work) {
    return [=] {
      work();
      s->queue.finish();
    };
  };
  const auto reduce_with = [=](auto op) {
    return [=] {
      Word sum = 0;
      compute::reduce(s->words.begin(), s->words.end(), &sum, op, s->queue);
      s->number = sum;
    };
  };
  const auto last_number = [=] { return s->number; };
  const auto output = [=] { return s->contents(s->out); };
  const auto unsort = finished([=] {
    compute::copy(s->words.begin(), s->words.end(), s->out.begin(), s->queue);
    compute::iota(s->values.begin(), s->values.end(), 0U, s->queue);
  });

  Jobs jobs;
  jobs["reduce"] = {reduce_with(compute::plus<Word>()), last_number};
  jobs["reduce, by a lambda"] = {reduce_with(exclusive_or), last_number};
  jobs["transform"] = {finished([=] {
                         compute::transform(s->a.begin(), s->a.end(), s->b.begin(), s->c.begin(),
                                            compute::plus<float>(), s->queue);
                       }),
                       [=] { return s->contents(s->c); }};
  jobs["dot product"] = {[=] {
                           compute::transform_reduce(s->a.begin(), s->a.end(), s->b.begin(), s->c.begin(),
                                                     compute::multiplies<float>(), compute::plus<float>(), s->queue);
                           s->number = s->c.begin().read(s->queue);
                         },
                         last_number};
  jobs["scan"] = {
      finished([=] { compute::inclusive_scan(s->words.begin(), s->words.end(), s->out.begin(), s->queue); }), output};
  jobs["copy_if"] = {
      finished([=] {
        s->number = double(compute::copy_if(s->words.begin(), s->words.end(), s->out.begin(), is_even, s->queue) -
                           s->out.begin());
      }),
      [=] { return s->contents(s->out, std::size_t(s->number)); }};
  jobs["sort"] = {finished([=] { compute::sort(s->out.begin(), s->out.end(), s->queue); }), output, unsort};
  jobs["sort with values"] = {
      finished([=] { compute::stable_sort_by_key(s->out.begin(), s->out.end(), s->values.begin(), s->queue); }),
      [=] { return s->contents(s->values); }, unsort};
  jobs["sort, by a lambda"] = {finished([=] { compute::sort(s->out.begin(), s->out.end(), is_less, s->queue); }),
                               output, unsort};
  return jobs;
}

}  // namespace benchmarks
