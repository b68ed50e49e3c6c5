// `longshore load`.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cli/command.h"
#include "cli/job_listeners.h"
#include "cli/load_summary.h"
#include "input/charset.h"
#include "load/files/file_load.h"
#include "sql/parser.h"

namespace longshore::cli {
namespace {

template <typename Choice>
std::optional<Choice> ChoiceOfFlag(const Arguments& arguments, const char* flag,
                                   std::initializer_list<std::pair<std::string_view, Choice>> choices) {
  const std::optional<std::string> given = arguments.Value(flag);
  if (!given) return std::nullopt;
  std::string known;
  for (const auto& [word, choice] : choices) {
    if (SameName(word, *given)) return choice;
    known += fmt::format(" \"{}\"", word);
  }
  throw UserError(fmt::format("{} takes one of{}, not \"{}\"", flag, known, *given));
}

std::vector<std::string> NamesOfFlag(const Arguments& arguments, const char* flag) {
  std::vector<std::string> names;
  for (const std::string& list : arguments.Values(flag)) {
    for (size_t start = 0; start <= list.size();) {
      const size_t end = std::min(list.find(',', start), list.size());
      names.emplace_back(Trim(std::string_view(list).substr(start, end - start)));
      start = end + 1;
    }
  }
  return names;
}

load::LoadMode ModeOfLoad(const Arguments& arguments) {
  using enum load::LoadMode;
  load::LoadMode chosen = kAppend;
  for (const auto& [flag, mode] :
       {std::pair{"--upsert", kUpsert}, {"--delete", kDelete}, {"--replace", kReplace}}) {
    if (!arguments.Has(flag)) continue;
    if (chosen != kAppend) throw UserError("give only one of --upsert, --delete and --replace");
    chosen = mode;
  }
  return chosen;
}

load::Spelling SpellingOfFlags(const Arguments& arguments) {
  load::Spelling spelling{
      .radix = ChoiceOfFlag<char>(arguments, "--decimal", {{".", '.'}, {",", ','}}).value_or(0),
      .thousands =
          ChoiceOfFlag<char>(arguments, "--thousands", {{".", '.'}, {",", ','}, {"'", '\''}, {" ", ' '}})
              .value_or(0),
      .orders = ChoiceOfFlag<load::DateOrders>(
                    arguments, "--dates",
                    {{"dmy", load::kDayFirst}, {"mdy", load::kMonthFirst}, {"ymd", load::kYearFirst}})
                    .value_or(load::kAnyOrder),
      .rounds = arguments.Has("--round")};
  if (spelling.radix != 0 && spelling.radix == spelling.thousands)
    throw UserError("--decimal and --thousands need different marks");
  if (spelling.thousands == '.') spelling.radix = ',';
  if (spelling.thousands == ',') spelling.radix = '.';
  return spelling;
}

TableName TableOfLoad(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.Value("--into");
  if (!name) throw UserError("name the table with --into TABLE; see `longshore load --help`");
  try {
    return sql::ParseTableName(*name);
  } catch (const Error&) {
    throw UserError(
        fmt::format("--into needs TABLE or SCHEMA.TABLE; put a name with other marks or a keyword in double "
                    "quotes, as in '\"{}\"'",
                    *name));
  }
}

load::FileLoadRequest RequestOfArguments(const Arguments& arguments) {
  using enum load::FileKind;
  load::FileLoadRequest request{
      .files = arguments.Values("FILE"),
      .table = TableOfLoad(arguments),
      .mode = ModeOfLoad(arguments),
      .key = NamesOfFlag(arguments, "--key"),
      .kind = ChoiceOfFlag<load::FileKind>(
          arguments, "--format", {{"csv", kDelimited}, {"jsonl", kJsonLines}, {"parquet", kParquet}}),
      .delimiter = arguments.Value("--delimiter").value_or(""),
      .quote = arguments.Value("--quote"),
      .skip = arguments.Number("--skip"),
      .columns = NamesOfFlag(arguments, "--columns"),
      .ignored = NamesOfFlag(arguments, "--ignore"),
      .text = NamesOfFlag(arguments, "--text"),
      .nulls = arguments.Values("--null"),
      .spelling = SpellingOfFlags(arguments),
      .checkpoint_records = static_cast<uint64_t>(arguments.Number("--checkpoint", 1).value_or(0))};
  if (request.delimiter == "tab" || request.delimiter == "\\t") request.delimiter = "\t";
  if (request.quote == "none") request.quote = "";
  if (arguments.Has("--header") && arguments.Has("--no-header"))
    throw UserError("give only one of --header and --no-header");
  if (arguments.Has("--header") || arguments.Has("--no-header")) request.header = arguments.Has("--header");
  if (!request.columns.empty() && !request.header) {
    throw UserError(
        "with --columns, say --no-header if the first line is data, or --header if it has names to replace");
  }
  if (request.files.empty() && isatty(STDIN_FILENO) != 0)
    throw UserError("FILE is missing; see `longshore load --help`");
  if (request.files.empty()) request.files = {"-"};
  return request;
}

int RunLoadCommand(const Arguments& arguments, const Settings& settings) {
  const load::FileLoadRequest request = RequestOfArguments(arguments);
  load::RunOptions options{.settings = settings};
  options.settings.charset = arguments.Value("-c").value_or(settings.charset);
  const input::Charset known{options.settings.charset};  // refuses an unknown name now
  report::LogOutput output;
  LoadSummary summary(output, request.mode, "longshore rejects " + arguments.Value("--into").value_or(""));
  JobListeners listeners(event::Utility::kLoad, summary, output, settings);
  return load::RunFileLoad(request, options, listeners.events(), summary);
}

const CommandRegistration kLoadCommand([] {
  return Command{
      .name = "load",
      .summary = "Load CSV, TSV, Parquet or JSON lines into a table, with no script",
      .operands = {{"FILE", "Files or globs, compressed or not; - for standard input", /*required=*/false,
                    /*repeats=*/true}},
      .flags = {{"--into", "TABLE", "The table; it is created if there is none"},
                {"--upsert", "", "Update the row with each record's key, or insert one"},
                {"--delete", "", "Delete the rows with each record's key"},
                {"--replace", "", "Replace all rows, unless a record is rejected or there are none"},
                {"--key", "A,B", "The columns that identify a row; by default the table's key", true},
                {"--dates", "ORDER", "dmy, mdy or ymd, for dates such as 01/02/2024"},
                {"--decimal", "MARK", "The decimal mark: . or ,"},
                {"--thousands", "MARK", "The mark between thousands: . or , or ' or a blank"},
                {"--round", "", "Round numbers to their DECIMAL column's decimals, rather than reject them"},
                {"--null", "TEXT", "Read this as NULL too, such as NA", true},
                {"--text", "A,B", "Make these columns of a new table text", true},
                {"--ignore", "A,B", "Leave these fields out", true},
                {"--columns", "A,B", "The names of all fields, in order", true},
                {"--header", "", "The first line is a header, even if it looks like data"},
                {"--no-header", "", "The first line is data, in the order of the table or of --columns"},
                {"--skip", "N", "The number of lines above the header"},
                {"--delimiter", "TEXT", "What parts the fields, such as ; or tab"},
                {"--quote", "MARK", "What encloses a field; none if quotes are data"},
                {"--format", "NAME", "csv, jsonl or parquet; by default the content tells"},
                {"-c", "CHARSET", "Short for --charset"},
                {"--checkpoint", "N", "Save what was read every N records, not every 15 minutes"}},
      .examples = {{"longshore load orders.csv --into orders --key id", "Create the table, or add to it"},
                   {"longshore load 'changes/*.csv.gz' --into orders --upsert",
                    "Apply the files in name order"},
                   {"longshore load prices.parquet --into prices --replace --target postgresql://db/shop",
                    "Swap a table's rows in one transaction"}},
      .run = RunLoadCommand};
});

}  // namespace
}  // namespace longshore::cli
