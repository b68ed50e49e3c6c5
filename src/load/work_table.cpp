#include "load/work_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/document.h"
#include "base/error.h"
#include "engine/catalog.h"
#include "engine/row_store.h"
#include "value/row_source.h"

namespace longshore::load {
namespace {

constexpr uint64_t kWorkTableFormat = 1;
constexpr const char* kWorkTableKind = "work";

enum WorkColumn : uint8_t {
  kWorkChunk,
  kWorkImport,
  kWorkFirst,
  kWorkRecords,
  kWorkFile,
  kWorkContext,
  kWorkBytes
};

Table WorkTableShape(const TableName& name) {
  const Type number{TypeKind::kBigInt};
  const Type bytes{TypeKind::kVarByte};
  return {.name = name,
          .columns = {{"chunk", number},
                      {"import", number},
                      {"first_record", number},
                      {"records", number},
                      {"file", bytes},
                      {"context", bytes},
                      {"bytes", bytes}}};
}

std::optional<Document> WorkTableNote(engine::Session& session, const TableName& name) {
  const std::optional<std::string> text = session.catalog().Note(name);
  if (!text) return std::nullopt;
  Document note = Document::FromJson(*text);
  return note.Text("kind") == kWorkTableKind ? std::optional(std::move(note)) : std::nullopt;
}

}  // namespace

WorkTable::WorkTable(engine::Session& session, const TableName& name)
    : session_(session), name_(session.catalog().Resolve(name)) {}

void WorkTable::CatchUp(const ChangeSpool& spool) {
  constexpr size_t kChunksAtOnce = 16;
  if (!table_) {
    const Document note = Document().Set("kind", kWorkTableKind).Set("format", kWorkTableFormat);
    table_ = session_.catalog().CreateAuxiliary(WorkTableShape(name_), note.ToJson());
  }
  while (chunks_ < spool.chunks()) {
    std::vector<input::Chunk> chunks;
    while (chunks.size() < std::min(kChunksAtOnce, spool.chunks() - chunks_))
      chunks.push_back(spool.chunk(chunks_ + chunks.size()));
    RowSource rows(chunks.size(), table_->columns.size(), [&](size_t first, Batch& batch) {
      for (size_t row = 0; row < batch.rows(); ++row) {
        const input::Chunk& chunk = chunks[first + row];
        batch.at(row, kWorkChunk) = Value::Integer(chunks_ + first + row);
        batch.at(row, kWorkImport) = Value::Integer(spool.import_of(chunks_ + first + row));
        batch.at(row, kWorkFirst) = Value::Integer(chunk.first_record);
        batch.at(row, kWorkRecords) = Value::Integer(chunk.records);
        batch.at(row, kWorkFile) = Value::Text(chunk.file);
        batch.at(row, kWorkContext) = Value::Text(chunk.context);
        batch.at(row, kWorkBytes) = Value::Text(chunk.bytes);
      }
    });
    session_.rows().Append(*table_, table_->StoredColumns(), rows);
    chunks_ += chunks.size();
  }
}

void WorkTable::Load(size_t chunks, ChunkFile& file) {
  // A few rows at a time: each is a megabyte, and engines hand over thousands at once.
  constexpr size_t kChunksAtOnce = 32;
  const std::optional<Document> note = WorkTableNote(session_, name_);
  if (note && note->Number("format") > kWorkTableFormat) {
    throw SevereError(fmt::format("Work table {} was written by a newer Longshore.", name_.ToString()));
  }
  if (note) table_ = session_.catalog().Describe(name_);
  for (chunks_ = 0; chunks_ < chunks; chunks_ = file.size()) {
    std::vector<std::pair<size_t, input::Chunk>> found(std::min(kChunksAtOnce, chunks - chunks_));
    RowSource numbers(found.size(), 1, [&](size_t first, Batch& batch) {
      for (size_t row = 0; row < batch.rows(); ++row)
        batch.at(row, 0) = Value::Integer(chunks_ + first + row);
    });
    const auto take = [&](const Batch& batch) {
      for (size_t row = 0; row < batch.rows(); ++row) {
        const auto number = [&](WorkColumn column) {
          return static_cast<uint64_t>(batch.at(row, column + 1).int64());
        };
        const auto text = [&](WorkColumn column) { return std::string(batch.at(row, column + 1).text()); };
        if (number(kWorkChunk) - chunks_ >= found.size()) continue;
        found[number(kWorkChunk) - chunks_] = {number(kWorkImport),
                                               {text(kWorkBytes), text(kWorkFile), text(kWorkContext),
                                                number(kWorkFirst), number(kWorkRecords)}};
      }
    };
    if (table_) session_.rows().Fetch(*table_, {{kWorkChunk}, table_->StoredColumns()}, numbers, take);
    for (const auto& [import, chunk] : found) {
      if (chunk.records == 0) {
        throw SevereError(fmt::format(
            "Work table {} was dropped or changed, so the job cannot resume. The targets "
            "are as they were: abandon the job with `longshore jobs --abandon`, and run it again.",
            name_.ToString()));
      }
      file.Add(import, chunk);
    }
  }
}

void WorkTable::Drop() {
  if (table_ || WorkTableNote(session_, name_)) session_.catalog().DropIfExists(name_);
  table_.reset();
}

}  // namespace longshore::load
