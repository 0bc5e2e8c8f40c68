// Copies within host memory on several threads, since one core is several times slower than a GPU's link.
#pragma once

#include <cstddef>
#include <functional>

namespace lambent::detail {

// From LAMBENT_COPY_THREADS, which throws usage_error if it is misspelt. 0 leaves every copy to the driver.
int copy_threads(bool for_gpu);

// Calls work(offset, length) on those threads, for parts that make up so many bytes.
void for_bytes_in_parallel(std::size_t bytes, const std::function<void(std::size_t, std::size_t)>& work);

// Writes past the caches: the destination is read next by a device, or is too large to stay in them.
void copy_in_parallel(void* to, const void* from, std::size_t bytes);

}  // namespace lambent::detail
