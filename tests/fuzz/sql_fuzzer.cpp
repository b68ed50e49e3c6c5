// Whatever parses must print as text that parses again, and then prints the same.
#include "fuzzing.h"
#include "sql/parser.h"
#include "sql/print.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace longshore;  // NOLINT(google-build-using-namespace)
  std::string printed;
  try {
    for (const sql::Statement& statement : sql::ParseStatements(FuzzedText(data, size))) {
      printed = sql::Print(statement);
      const std::string again = sql::Print(sql::ParseStatement(printed));
      Require(again == printed, printed.append("\nbecame\n").append(again));
    }
  } catch (const Error& error) {
    RequireClearRefusal(error);
    // Printing may add brackets to a tree that was just within the limit.
    Require(printed.empty() || std::string_view(error.what()).starts_with("nesting"),
            printed + '\n' + error.Describe());
  }
  return 0;
}
