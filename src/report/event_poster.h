#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "report/lineage_settings.h"

namespace longshore::report {

// Posts JSON documents to a monitor, in order, from a thread of its own. Only Finish waits.
class EventPoster {
 public:
  explicit EventPoster(HttpMonitor monitor);
  EventPoster(const EventPoster&) = delete;
  EventPoster& operator=(const EventPoster&) = delete;
  ~EventPoster();

  void Post(std::string body);

  // Waits 1.2 seconds at most, and keeps the second half of that for the last document posted.
  // Gives a line for the user if any was not delivered, or else an empty one.
  std::string Finish();

 private:
  void Deliver();
  bool MustGiveUp();

  HttpMonitor monitor_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> waiting_;
  std::chrono::steady_clock::time_point finish_began_;
  bool finishing_ = false;
  size_t posted_ = 0;
  size_t delivered_ = 0;
  std::string first_failure_;
  std::thread thread_;
};

}  // namespace longshore::report
