#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "base/digest.h"
#include "base/error.h"
#include "base/printable.h"
#include "cli/command.h"
#include "cli/reject_listing.h"
#include "cli/result_printer.h"
#include "engine/transaction.h"
#include "job/state/restart_log.h"
#include "rejects/reject_details.h"
#include "sql/parser.h"
#include "value/utf8.h"

namespace longshore::cli {
namespace {

constexpr uint64_t kRejectsOnTerminal = 50;

std::string CountOf(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Feeds a ResultPrinter a row at a time.
class RowPrinter {
 public:
  RowPrinter(ResultPrinter::Style style, const std::vector<Column>& columns)
      : printer_(style), columns_(columns), batch_(columns.size()) {
    printer_.Begin(columns);
  }

  void Add(std::vector<Value> row) {
    for (size_t index = 0; index < row.size(); ++index) {
      if (columns_[index].type.HoldsText() && !row[index].is_null())
        row[index] = batch_.arena().CopyText(row[index].text());
    }
    batch_.AppendRow(row);
    if (batch_.full()) Flush();
  }

  void Flush() {
    if (batch_.rows() > 0) printer_.Add(batch_);
    batch_.Clear();
  }

  void End() {
    Flush();
    printer_.End();
  }

 private:
  ResultPrinter printer_;
  std::vector<Column> columns_;
  Batch batch_;
};

Column CountColumn(const char* name) { return {name, {.kind = TypeKind::kBigInt}}; }
Column WordsColumn(const char* name) { return {name, {.kind = TypeKind::kVarChar}}; }

// How often each code, field and reason came up.
class RejectSummary {
 public:
  void Add(const rejects::Reject& reject) {
    // A reason may quote its record, so there could be one for each.
    constexpr size_t kMostCauses = 40;
    Cause cause{reject.code, reject.field, reject.reason};
    if (counts_.size() >= kMostCauses && !counts_.contains(cause)) std::get<2>(cause) = "(other reasons)";
    ++counts_[cause];
    ++total_;
    if (files_.size() < 2) files_.insert(reject.file);
  }

  [[nodiscard]] uint64_t total() const { return total_; }
  [[nodiscard]] const std::set<std::string>& files() const { return files_; }  // the first two

  void Print() const {
    std::vector<std::pair<Cause, uint64_t>> causes(counts_.begin(), counts_.end());
    std::ranges::stable_sort(causes, std::greater(), &std::pair<Cause, uint64_t>::second);
    RowPrinter printer(ResultPrinter::Style::kTable, {CountColumn("rejects"), CountColumn("code"),
                                                      WordsColumn("field"), WordsColumn("reason")});
    for (const auto& [cause, count] : causes) {
      const auto& [code, field, reason] = cause;
      printer.Add({Value::Integer(count), Value::Integer(code), Value::Text(field), Value::Text(reason)});
    }
    printer.Flush();
  }

 private:
  using Cause = std::tuple<int, std::string, std::string>;

  std::map<Cause, uint64_t> counts_;
  std::set<std::string> files_;
  uint64_t total_ = 0;
};

// Quoted, so that blanks show, and cut, so that one long value does not widen every line.
std::string ShownValue(const rejects::Reject& reject) {
  constexpr size_t kMostCharacters = 40;
  if (!reject.value) return "";
  const std::string_view shown = FirstCharacters(*reject.value, kMostCharacters);
  return fmt::format("'{}'{}", shown, shown.size() < reject.value->size() ? "..." : "");
}

void TellOfOlderRejects(const RejectTables& tables) {
  if (tables.set_aside.empty()) return;
  fmt::print("Rejects of earlier jobs are kept in {}. Name one to see them, or drop them with --clear.\n",
             JoinTableNames(tables.set_aside));
}

void ListRejects(engine::Session& session, const RejectTables& tables, uint64_t limit) {
  RejectSummary summary;
  ForEachReject(session, tables, [&](const rejects::Reject& reject) { summary.Add(reject); });
  if (summary.total() == 0) {
    fmt::print("{} has no rejects.\n", tables.named.ToString());
    return;
  }
  const bool names_files = summary.files().size() > 1;
  fmt::print("{} has {}{}{}.\n\n", tables.named.ToString(), CountOf(summary.total(), "reject"),
             names_files ? "" : " from " + Printable(*summary.files().begin()),
             tables.names_error_table ? "" : ", kept in " + JoinTableNames(tables.current));
  summary.Print();
  if (limit == 0) return;
  fmt::print("\n");
  std::vector<Column> columns = {CountColumn("record"), WordsColumn("field"), WordsColumn("value"),
                                 WordsColumn("reason")};
  if (names_files) columns.insert(columns.begin(), WordsColumn("file"));
  RowPrinter printer(ResultPrinter::Style::kTable, columns);
  uint64_t seen = 0;
  ForEachReject(session, tables, [&](const rejects::Reject& reject) {
    if (++seen > limit) return;
    const std::string value = ShownValue(reject);
    std::vector<Value> row = {Value::Integer(reject.record_number), Value::Text(reject.field),
                              Value::Text(value), Value::Text(reject.reason)};
    if (names_files) row.insert(row.begin(), Value::Text(reject.file));
    printer.Add(std::move(row));
  });
  printer.Flush();
  if (seen > limit) fmt::print("... and {} more; see them with --limit {}\n", seen - limit, seen);
}

// A spreadsheet takes a cell that starts with an apostrophe for text. A signed number is no formula.
std::string InertCell(std::string_view text) {
  std::string shown = Printable(text, "\n\t");
  const size_t first = shown.find_first_not_of(" \n\t");
  if (first == std::string::npos || std::string_view("=+-@").find(shown[first]) == std::string_view::npos)
    return shown;
  const bool is_signed = shown[first] == '+' || shown[first] == '-';
  return is_signed && shown.find_first_not_of("0123456789., ", first + 1) == std::string::npos ? shown
                                                                                               : '\'' + shown;
}

void PrintRejectsAsCsv(engine::Session& session, const RejectTables& tables, uint64_t limit) {
  RowPrinter printer(ResultPrinter::Style::kCsv,
                     {WordsColumn("file"), CountColumn("record"), CountColumn("code"), WordsColumn("field"),
                      WordsColumn("value"), WordsColumn("reason")});
  uint64_t seen = 0;
  ForEachReject(session, tables, [&](const rejects::Reject& reject) {
    if (++seen > limit) return;
    const std::string file = InertCell(reject.file);
    const std::string field = InertCell(reject.field);
    const std::string value = InertCell(reject.value.value_or(""));
    const std::string reason = InertCell(reject.reason);
    printer.Add({Value::Text(file), Value::Integer(reject.record_number), Value::Integer(reject.code),
                 Value::Text(field), reject.value ? Value::Text(value) : Value::Null(), Value::Text(reason)});
  });
  printer.End();
}

struct RejectedFiles {
  std::string header;                // what the load skips in front of its records
  std::set<std::string> read_again;  // by more than one import
};

RejectedFiles SurveyRejectedFiles(engine::Session& session, const RejectTables& tables) {
  RejectedFiles files;
  std::map<std::string, int> imports;
  std::optional<rejects::Reject> first;
  ForEachReject(session, tables, [&](const rejects::Reject& reject) {
    if (imports.try_emplace(reject.file, reject.import_number).first->second != reject.import_number)
      files.read_again.insert(reject.file);
    if (reject.record.empty()) return;
    if (!first) first = reject;
    if (reject.header == first->header) return;
    throw UserError(fmt::format(
        "{} and {} have different headers, so their records cannot go into one file; choose with --file NAME",
        first->file, reject.file));
  });
  if (first) files.header = first->header;
  return files;
}

// A record that several statements, imports or tasks refused is written once.
ReturnCode WriteRefusedRecords(engine::Session& session, const RejectTables& tables) {
  std::pair<int, uint64_t> position;
  // Jobs that append to one error table repeat record numbers. A cause that comes again is another job's.
  using Cause = std::tuple<int, int, int, std::string, std::string>;
  struct Copies {
    std::map<Cause, uint64_t> refused;
    uint64_t written = 0;
  };
  std::map<std::pair<std::string, std::string>, Copies> copies_here;
  const RejectedFiles files = SurveyRejectedFiles(session, tables);
  std::map<std::string, int> first_imports;  // by digest, for the records of files that were read again
  uint64_t written = 0;
  uint64_t missing = 0;
  std::string before = files.header;
  ForEachReject(session, tables, [&](const rejects::Reject& reject) {
    if (const std::pair here(reject.import_number, reject.record_number);
        std::exchange(position, here) != here)
      copies_here.clear();
    if (files.read_again.contains(reject.file)) {
      const std::string digest =
          Digest(fmt::format("{} {}\n{}", reject.record_number, reject.file, reject.record));
      if (first_imports.try_emplace(digest, reject.import_number).first->second != reject.import_number)
        return;
    }
    Copies& copies = copies_here[{reject.file, reject.record}];
    const Cause cause{reject.apply_number, reject.statement_number, reject.code, reject.field, reject.target};
    if (++copies.refused[cause] <= copies.written) return;
    ++copies.written;
    ++(reject.record.empty() ? missing : written);
    const std::string bytes = before + reject.record;
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size())
      throw SystemError("cannot write the records");
    // A file's last record may have no line end.
    before = files.header.ends_with('\n') && !bytes.ends_with('\n') ? "\n" : "";
  });
  if (std::fflush(stdout) != 0) throw SystemError("cannot write the records");
  fmt::print(stderr, "longshore: wrote {}{}\n", CountOf(written, "record"),
             written == 0           ? ""
             : files.header.empty() ? ", with no header in front"
                                    : ", after the file's header");
  if (missing == 0) return ReturnCode::kOk;
  fmt::print(stderr,
             "longshore: left out {} whose bytes were not kept, as the input could not be read again; the "
             "rows are in {}\n",
             CountOf(missing, "record"), JoinTableNames(tables.current));
  return ReturnCode::kWarning;
}

// An unfinished job counts on the rejects that it has committed.
void RequireNoOpenJob(engine::Session& session, const std::vector<TableName>& targets) {
  for (const job::LogNote& log : job::ListLogs(session)) {
    const auto claimed =
        std::ranges::find_if(targets, [&](const TableName& target) { return log.Claims(target); });
    if (claimed == targets.end()) continue;
    throw SevereError(
        fmt::format(
            "the job {0} is still loading {1}, and needs its error tables; let it finish, or give it up "
            "with: longshore jobs --abandon {0}",
            log.job.ToString(), claimed->ToString()),
        2652);
  }
}

void ClearRejects(engine::Session& session, const RejectTables& tables, bool all) {
  std::vector<TableName> doomed = tables.set_aside;
  if (all || tables.names_error_table) {
    RequireNoOpenJob(session, tables.targets);
    doomed.insert(doomed.end(), tables.current.begin(), tables.current.end());
  }
  std::erase_if(doomed, [&](const TableName& table) {
    if (!HoldsOthersRejects(session, tables, table)) return false;
    fmt::print(
        "{0} stays, since it has rejects of other tables too. To drop it: longshore rejects {0} --clear\n",
        table.ToString());
    return true;
  });
  engine::Transaction transaction(session);
  for (const TableName& table : doomed) rejects::DropErrorTable(session, table);
  transaction.Commit();
  fmt::print("{}\n", doomed.empty() ? "There are no old rejects to drop."
                                    : "Dropped " + JoinTableNames(doomed) + '.');
  if (!all && !tables.names_error_table && !tables.current.empty()) {
    fmt::print("The latest job's rejects stay in {}; --clear --all drops those too.\n",
               JoinTableNames(tables.current));
  }
}

int RunRejects(const Arguments& arguments, const Settings& settings) {
  const bool records = arguments.Has("--records");
  const bool clear = arguments.Has("--clear");
  const std::optional<int> limit = arguments.Number("--limit");
  if ((records && clear) || ((records || clear) && (limit || arguments.Has("--csv")))) {
    throw UserError("give one of --records, --clear and the listing's flags (--csv, --limit) at a time");
  }
  if (arguments.Has("--file") && clear) throw UserError("--clear drops whole tables, so it takes no --file");
  if (arguments.Has("--all") && !clear) throw UserError("--all goes with --clear");
  const TableName name = sql::ParseTableName(arguments.Value("TABLE").value_or(""));
  const std::unique_ptr<engine::Session> session = OpenSession(settings, IfMissing::kFail);
  RejectTables tables = FindRejectTables(*session, name);
  tables.file = arguments.Value("--file").value_or("");
  if (records) return static_cast<int>(WriteRefusedRecords(*session, tables));
  const uint64_t most = limit ? static_cast<uint64_t>(*limit) : UINT64_MAX;
  if (clear) {
    ClearRejects(*session, tables, arguments.Has("--all"));
  } else if (arguments.Has("--csv")) {
    PrintRejectsAsCsv(*session, tables, most);
  } else {
    ListRejects(*session, tables, !limit && isatty(STDOUT_FILENO) != 0 ? kRejectsOnTerminal : most);
    TellOfOlderRejects(tables);
  }
  if (std::fflush(stdout) != 0) throw SystemError("cannot write the output");
  return static_cast<int>(ReturnCode::kOk);
}

const CommandRegistration kRejectsCommand([] {
  return Command{
      .name = "rejects",
      .summary = "Say why records were refused, or write them out to fix and reload",
      .operands = {{"TABLE", "A load's target, or one of its error tables"}},
      .flags = {{"--records", "", "Write the refused records to stdout as they came"},
                {"--file", "NAME", "Only the rejects of this input file"},
                {"--limit", "N", "List the first N rejects; 50 on a terminal, else all"},
                {"--csv", "", "List the rejects as CSV, with no summary"},
                {"--clear", "", "Drop the error tables that later jobs set aside, or the one named"},
                {"--all", "", "With --clear: drop the latest job's error tables too"}},
      .examples = {{"longshore rejects sales.orders", "The causes, then each reject"},
                   {"longshore rejects sales.orders --records > fix.txt",
                    "The records, to repair and load again"},
                   {"longshore rejects sales.orders --clear", "Drop the rejects of earlier jobs"}},
      .run = RunRejects};
});

}  // namespace
}  // namespace longshore::cli
