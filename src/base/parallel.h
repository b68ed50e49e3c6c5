#pragma once

#include <cstddef>
#include <functional>

namespace longshore {

// The cores that this process may use, or LONGSHORE_THREADS.
size_t ThreadCount();

// Runs work(0) .. work(threads - 1) at once, the first on the calling thread. Waits for all of them, then
// throws the exception of the lowest that failed.
void RunOnThreads(size_t threads, const std::function<void(size_t)>& work);

}  // namespace longshore
