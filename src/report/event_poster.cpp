#include "report/event_poster.h"

#include <curl/curl.h>

#include <functional>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "base/version.h"

namespace longshore::report {
namespace {

constexpr std::chrono::milliseconds kPatienceAtEnd{1200};
constexpr size_t kMostWaitingEvents = 1000;
constexpr const char* kMonitorTooSlow = "it did not answer in time";

// One connection, kept open between requests.
class MonitorConnection {
 public:
  explicit MonitorConnection(const HttpMonitor& monitor) {
    CURL* easy = easy_.get();
    curl_easy_setopt(easy, CURLOPT_URL, monitor.url.c_str());
    curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(easy, CURLOPT_USERAGENT, fmt::format("longshore/{}", Version()).c_str());
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(monitor.timeout.count()));
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);  // or giving up would wait for a stuck name lookup
    curl_easy_setopt(
        easy, CURLOPT_WRITEFUNCTION, +[](char*, size_t size, size_t count, void*) { return size * count; });
    // A line break would end the header.
    const std::string key = monitor.api_key.substr(0, monitor.api_key.find_first_of("\r\n"));
    if (!key.empty()) {
      curl_easy_setopt(easy, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
      curl_easy_setopt(easy, CURLOPT_XOAUTH2_BEARER, key.c_str());
    }
  }

  // Gives the cause of a failure, or an empty one.
  std::string Send(const std::string& body, const std::function<bool()>& must_give_up) {
    curl_easy_setopt(easy_.get(), CURLOPT_POSTFIELDS, body.c_str());
    curl_multi_add_handle(multi_.get(), easy_.get());
    int running = 0;
    while (curl_multi_perform(multi_.get(), &running) == CURLM_OK && running > 0 && !must_give_up()) {
      curl_multi_poll(multi_.get(), nullptr, 0, 25, nullptr);
    }
    int unread = 0;
    const CURLMsg* done = curl_multi_info_read(multi_.get(), &unread);
    const CURLcode result = done != nullptr ? done->data.result : CURLE_OPERATION_TIMEDOUT;
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    curl_multi_remove_handle(multi_.get(), easy_.get());
    if (result != CURLE_OK)
      return result == CURLE_OPERATION_TIMEDOUT ? kMonitorTooSlow : curl_easy_strerror(result);
    return status / 100 == 2 ? "" : fmt::format("it answered with HTTP status {}", status);
  }

 private:
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
};

}  // namespace

EventPoster::EventPoster(HttpMonitor monitor) : monitor_(std::move(monitor)) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  thread_ = std::thread([this] { Deliver(); });
}

EventPoster::~EventPoster() { Finish(); }

void EventPoster::Post(std::string body) {
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == kMostWaitingEvents) waiting_.pop_front();
  waiting_.push_back(std::move(body));
  ++posted_;
  changed_.notify_one();
}

std::string EventPoster::Finish() {
  if (!thread_.joinable()) return {};
  {
    const std::scoped_lock lock(mutex_);
    finishing_ = true;
    finish_began_ = std::chrono::steady_clock::now();
  }
  changed_.notify_one();
  thread_.join();
  if (delivered_ == posted_) return {};
  // The URL may hold a password, so it is not shown.
  return fmt::format("{} of {} events did not reach the OpenLineage monitor: {}", posted_ - delivered_,
                     posted_, first_failure_.empty() ? kMonitorTooSlow : first_failure_);
}

// Whether the request under way has had its time.
bool EventPoster::MustGiveUp() {
  const std::scoped_lock lock(mutex_);
  return finishing_ && std::chrono::steady_clock::now() - finish_began_ >=
                           (waiting_.empty() ? kPatienceAtEnd : kPatienceAtEnd / 2);
}

void EventPoster::Deliver() {
  MonitorConnection connection(monitor_);
  while (true) {
    std::string body;
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return finishing_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      body = std::move(waiting_.front());
      waiting_.pop_front();
    }
    if (MustGiveUp()) continue;
    const std::string failure = connection.Send(body, [this] { return MustGiveUp(); });
    if (failure.empty()) ++delivered_;
    if (first_failure_.empty()) first_failure_ = failure;
  }
}

}  // namespace longshore::report
