// `longshore export`.

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/flag_values.h"
#include "engine/catalog.h"
#include "job/run_options.h"
#include "query/run/session.h"
#include "report/progress_bar.h"
#include "sql/parser.h"
#include "sql/print.h"
#include "tasks/export/export.h"

namespace longshore::cli {
namespace {

// csv, tsv, jsonl or parquet.
std::string FormatOfExport(const Arguments& arguments, const std::string& path) {
  const auto given = ChoiceOfFlag<const char*>(
      arguments, "--format", {{"csv", "csv"}, {"tsv", "tsv"}, {"jsonl", "jsonl"}, {"parquet", "parquet"}});
  if (given) return *given;
  const std::string name = ToLower(path.substr(0, path.size() - record::PackingSuffix(path).size()));
  if (name.ends_with(".tsv") || name.ends_with(".tab")) return "tsv";
  if (name.ends_with(".jsonl") || name.ends_with(".ndjson") || name.ends_with(".json")) return "jsonl";
  if (name.ends_with(".xlsx") || name.ends_with(".xls"))
    throw UserError("workbooks cannot be written; name a .csv file, which spreadsheets open");
  return name.ends_with(".parquet") || name.ends_with(".pq") ? "parquet" : "csv";
}

tasks::ExportTarget TargetOfExport(const Arguments& arguments, const Settings& settings) {
  using enum tasks::ExportFormat;
  tasks::ExportTarget target{.path = arguments.Value("--to").value_or("-")};
  if (target.path.empty()) throw UserError("--to needs the name of a file, or - for standard output");
  const std::string format = FormatOfExport(arguments, target.path);
  target.format = format == "jsonl" ? kJsonLines : format == "parquet" ? kParquet : kDelimited;
  target.delimited = {.delimiter = DelimiterOfFlag(arguments).value_or(format == "tsv" ? "\t" : ","),
                      .null_text = arguments.Value("--null").value_or(""),
                      .header = !arguments.Has("--no-header"),
                      .guards = true};
  for (const char* flag : {"--delimiter", "--null", "--no-header"}) {
    if (arguments.Has(flag) && target.format != kDelimited)
      throw UserError(fmt::format("{} is for CSV and TSV, not for {}", flag, format));
  }
  if (target.format == kParquet && target.path == "-" && isatty(STDOUT_FILENO) != 0)
    throw UserError("Parquet is not for a terminal; name a file with --to");
  std::error_code absent;
  if (std::filesystem::equivalent(target.path,
                                  job::ChooseTarget(settings, {}, /*create_default=*/true).target, absent))
    throw UserError(fmt::format("{} is the database itself; name another file with --to", target.path));
  return target;
}

sql::Statement QueryOfExport(const std::string& text) {
  std::vector<sql::Statement> statements = sql::ParseStatements(text, "-e");
  if (statements.size() != 1 || !std::holds_alternative<sql::Query>(statements.front().body))
    throw UserError("-e needs one SELECT; run other statements with `longshore sql`");
  query::CheckTranslatable(statements.front());
  return std::move(statements.front());
}

ValueRules RulesOfExport(const Settings& settings) {
  const int64_t now = NowMicros();
  return {.teradata = settings.teradata_conversions,
          .century_break = settings.century_break,
          .now_micros = now,
          .zone_minutes = LocalZoneMinutes(now),
          .user = job::SystemUserName()};
}

void SummariseExport(const tasks::Export& written, const tasks::ExportTarget& target,
                     report::LogOutput& output) {
  if (target.path != "-" && (!target.path.starts_with("/dev/") || RegularFileSize(target.path))) {
    output.Write(fmt::format("Wrote {} row{} to {}.\n", GroupDigits(written.rows()),
                             written.rows() == 1 ? "" : "s", target.path));
  }
  if (written.blank_rows() == 0) return;
  output.Tell(
      fmt::format("{} of the rows had only NULLs, and so are blank; `longshore load` keeps such rows only "
                  "with --all-rows",
                  GroupDigits(written.blank_rows())));
}

int RunExportCommand(const Arguments& arguments, const Settings& settings) {
  const std::optional<std::string> text = arguments.Value("--execute");
  if (text.has_value() == arguments.Has("TABLE"))
    throw UserError("give either a TABLE or -e SQL; see `longshore export --help`");
  const tasks::ExportTarget target = TargetOfExport(arguments, settings);
  TableName name = text ? TableName() : TableOfArgument(arguments, "TABLE");
  sql::Statement query = text ? QueryOfExport(*text) : sql::Statement();
  const std::unique_ptr<engine::Session> session = OpenSession(settings, IfMissing::kFail);
  if (!text) {
    name = session->catalog().AlongSearchPath(name);
    query = QueryOfExport("SELECT * FROM " + sql::Print(name));
  }
  const std::optional<Table> table = text ? std::nullopt : session->catalog().Describe(name);

  tasks::Export written(target);
  report::LogOutput output;
  std::optional<report::ProgressBar> bar;
  if (IsCapableTerminal(STDERR_FILENO) && (target.path != "-" || isatty(STDOUT_FILENO) == 0))
    bar.emplace(output, UsesColor(STDERR_FILENO)).Show("Exporting");
  const auto on_columns = [&](const std::vector<Column>& columns) { written.Begin(columns); };
  const auto on_rows = [&](const Batch& rows) {
    written.Add(rows);
    if (bar) bar->On(event::Progress{.records = written.rows()});
  };
  if (table) {
    tasks::ScanForExport(*session, *table, on_columns, on_rows);
  } else {
    query::SqlSession(*session).Execute(
        query, {.rules = RulesOfExport(settings), .on_columns = on_columns, .on_rows = on_rows});
  }
  written.Finish();
  bar.reset();
  SummariseExport(written, target, output);
  return 0;
}

const CommandRegistration kExportCommand([] {
  return Command{
      .name = "export",
      .summary = "Write a table or a query as CSV, TSV, Parquet or JSON lines",
      .operands = {{"TABLE", "A table or view, unless -e is given", /*required=*/false}},
      .flags = {{"-e,--execute", "SQL", "Export the result of this SELECT, in Teradata SQL"},
                {"--to", "FILE",
                 "Its suffixes tell the format and the compression; standard output by default"},
                {"--format", "NAME", "csv, tsv, jsonl or parquet, whatever the suffix"},
                {"--delimiter", "TEXT", "What parts the fields, such as ; or tab"},
                {"--null", "TEXT", "Write this for NULL, rather than nothing"},
                {"--no-header", "", "Leave out the line of names"}},
      .examples = {{"longshore export sales.orders --to orders.parquet", "A whole table"},
                   {"longshore export -e 'SELECT * FROM orders WHERE total > 100' --to large.csv.gz",
                    "A query, compressed"},
                   {"longshore export orders --format parquet | longshore load --into orders --target "
                    "postgresql://db/shop",
                    "Copy a table to another database"}},
      .run = RunExportCommand};
});

}  // namespace
}  // namespace longshore::cli
