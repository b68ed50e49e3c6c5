// duckdb_peer FILE SQL: runs SQL on the library that Longshore uses, and prints the last result.

#include <duckdb.h>

#include <cstdio>

namespace {

void Print(duckdb_result& result) {
  for (idx_t row = 0; row < duckdb_row_count(&result); ++row) {
    for (idx_t column = 0; column < duckdb_column_count(&result); ++column) {
      char* text = duckdb_value_varchar(&result, column, row);
      std::printf("%s%s", column == 0 ? "" : "|", text == nullptr ? "" : text);
      duckdb_free(text);
    }
    std::putchar('\n');
  }
}

}  // namespace

int main(int count, char** arguments) {
  duckdb_database database = nullptr;
  duckdb_connection connection = nullptr;
  if (count != 3 || duckdb_open(arguments[1], &database) == DuckDBError ||
      duckdb_connect(database, &connection) == DuckDBError) {
    std::fputs("usage: duckdb_peer FILE SQL, for a FILE that no other process holds\n", stderr);
    return 2;
  }
  duckdb_result result;
  const bool failed = duckdb_query(connection, arguments[2], &result) == DuckDBError;
  if (failed) std::fprintf(stderr, "%s\n", duckdb_result_error(&result));
  Print(result);
  duckdb_destroy_result(&result);
  duckdb_disconnect(&connection);
  duckdb_close(&database);
  return failed ? 1 : 0;
}
