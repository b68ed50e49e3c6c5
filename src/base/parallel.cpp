#include "base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <thread>
#include <vector>

namespace longshore {

size_t ThreadCount() {
  constexpr long kMostThreads = 256;
  if (const char* wanted = std::getenv("LONGSHORE_THREADS")) {
    return static_cast<size_t>(std::clamp(std::strtol(wanted, nullptr, 10), 1L, kMostThreads));
  }
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<size_t>(CPU_COUNT(&cores)) : 1;
}

void RunOnThreads(size_t threads, const std::function<void(size_t)>& work) {
  std::vector<std::exception_ptr> failures(threads);
  const auto guarded = [&](size_t index) {
    try {
      work(index);
    } catch (...) {
      failures[index] = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    for (size_t index = 1; index < threads; ++index) others.emplace_back(guarded, index);
    if (threads > 0) guarded(0);
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace longshore
