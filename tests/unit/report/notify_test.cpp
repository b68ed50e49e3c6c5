#include "report/notify.h"

#include <gtest/gtest.h>

#include <vector>

namespace longshore::report {
namespace {

// The MSG lines of a job with an import task and then a delete task that fails.
std::vector<std::string> NotifyLinesAt(event::NotifyLevel level) {
  std::vector<std::string> lines;
  const auto notifier = MakeNotifier([&](const std::string& line) { lines.push_back(line); });
  const event::NotifyClause clause{.level = level, .action = event::NotifyAction::kMessage, .text = "100%s"};
  notifier->On(event::JobStarted{});
  notifier->On(event::TaskStarted{.tables = {"a", "b"}, .notify = clause});
  notifier->On(event::PhaseBegan{});
  notifier->On(event::CheckpointTaken{5'000'000'000});
  notifier->On(event::TaskEnded{.counts = {.tables = {{.rows = {3, 2, 1}}}}});
  notifier->On(
      event::TaskStarted{.kind = event::TaskKind::kDelete, .number = 2, .tables = {"a"}, .notify = clause});
  notifier->On(event::JobEnded{.return_code = 12, .ending = event::Ending::kFailed, .error_number = 3807});
  return lines;
}

TEST(Notify, SaysMoreAtEachLevel) {
  using Lines = std::vector<std::string>;
  EXPECT_EQ(NotifyLinesAt(event::NotifyLevel::kOff), Lines{});
  EXPECT_EQ(NotifyLinesAt(event::NotifyLevel::kLow),
            (Lines{"100%s: MultiLoad starts", "100%s: MultiLoad exits 0", "100%s: MultiLoad starts a delete",
                   "100%s: MultiLoad database error 3807", "100%s: MultiLoad exits 12"}));
  const Lines medium = NotifyLinesAt(event::NotifyLevel::kMedium);
  EXPECT_EQ(medium.at(2), "100%s: MultiLoad begins phase 1 b");
  EXPECT_EQ(medium.at(3), "100%s: MultiLoad ends phase 2 3 2 1 1");
  EXPECT_EQ(NotifyLinesAt(event::NotifyLevel::kHigh).at(3), "100%s: MultiLoad checkpoint 5000000000");
}

}  // namespace
}  // namespace longshore::report
