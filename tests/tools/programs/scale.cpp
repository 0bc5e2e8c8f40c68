// Prints the default queue's device, or the one named in the first argument, and a result computed there.
#include <lambent/lambent.hpp>

#include <cstdio>
#include <vector>

int main(int argc, char** argv) try {
  const lambent::queue queue = argc > 1 ? lambent::queue(lambent::device::find(argv[1])) : lambent::default_queue();
  std::vector<int> prices{1, 2, 3};
  const lambent::buffer<int, 2> table(prices, 1, 3);
  const int factor = argc + 1;
  lambent::parallel_for(queue, lambent::range{1, 3}, [=](auto y, int x) { table(y, x) += 10; });
  lambent::transform(queue, table, prices, [=](int price) { return price * factor; }).wait();
  std::printf("%s %d\n", queue.device().id().c_str(), prices[2] / factor);
} catch (const lambent::unsupported_error& error) {
  std::fprintf(stderr, "unsupported_error: %s\n", error.what());
  return 1;
} catch (const lambent::device_error& error) {
  std::fprintf(stderr, "device_error: %s\n", error.what());
  return 1;
}
