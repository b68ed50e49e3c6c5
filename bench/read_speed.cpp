// read_speed DUCKDB_FILE INPUT: reads, splits and converts VARTEXT on one thread, and prints the number of
// rows. The database only describes the table.

#include <iostream>

#include "engine/catalog.h"
#include "engine/session.h"
#include "input/decoder.h"
#include "input/reader.h"
#include "input/spec.h"
#include "plan/row_builder.h"
#include "script/steps.h"
#include "sql/parser.h"

namespace longshore {
namespace {

// VARTEXT with a field for each column of the table `lineitem`.
uint64_t ReadAndConvert(const std::string& database, const std::string& file) {
  Table table = engine::Connect({.target = database})->catalog().Describe({"", "lineitem"}).value_or(Table());
  const script::RecordFormat format{.framing = script::Framing::kVarText};
  const script::Layout layout = script::ExpandTables({.fields = {{.kind = script::FieldKind::kTable}}},
                                                     format.framing, [&](const TableName&) { return table; });
  const input::InputSpec input =
      input::MakeInputSpec({.file = file}, format, layout, event::Utility::kFastLoad, {}, {});
  const plan::RowPlan plan = plan::BindRowPlan(sql::ParseStatement("INSERT lineitem.*"), table, input, {});

  const auto reader = input::OpenReader(input, std::nullopt);
  const auto decoder = input::MakeDecoder(input);
  plan::RowBuilder builder(plan, 0);
  input::Chunk chunk;
  input::RecordBatch records;
  uint64_t rows = 0;
  while (reader->Read(chunk, {}) == input::ReadResult::kChunk) {
    decoder->Start(chunk);
    while (decoder->Next(records)) rows += builder.Build(records.fields).rows();
  }
  return rows;
}

}  // namespace
}  // namespace longshore

int main(int count, char** arguments) {
  if (count != 3) return 2;
  try {
    std::cout << longshore::ReadAndConvert(arguments[1], arguments[2]) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
