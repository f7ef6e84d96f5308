// Uses SYCL's default device, as real projects do: without a GPU, it runs on the CPU and says nothing.
#include <sycl/sycl.hpp>

// Squares `values` in place. Returns 1 if a Level Zero GPU did it, 0 for another device, and -1 on an error.
extern "C" int square(int *values, int count) {
  try {
    sycl::queue queue;
    int *on_device = sycl::malloc_device<int>(count, queue);
    queue.copy(values, on_device, count).wait();
    queue.parallel_for(sycl::range<1>(count), [=](sycl::id<1> i) { on_device[i] *= on_device[i]; }).wait();
    queue.copy(on_device, values, count).wait();
    sycl::free(on_device, queue);
    return queue.get_device().is_gpu() && queue.get_backend() == sycl::backend::ext_oneapi_level_zero;
  } catch (const sycl::exception &error) {
    std::cerr << error.what() << std::endl;
    return -1;
  }
}
