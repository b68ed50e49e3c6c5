#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace longshore {

// Named numbers, texts and lists of further documents: what restart state and notes are made of. Stored as
// JSON. Texts may hold any bytes. What is absent reads as 0, "" or an empty list.
class Document {
 public:
  Document& Set(const std::string& name, uint64_t number);
  Document& Set(const std::string& name, std::string text);
  Document& Add(const std::string& list, Document item);

  [[nodiscard]] bool Has(const std::string& name) const;
  [[nodiscard]] uint64_t Number(const std::string& name) const;
  [[nodiscard]] const std::string& Text(const std::string& name) const;
  [[nodiscard]] const std::vector<Document>& List(const std::string& name) const;

  [[nodiscard]] std::string ToJson() const;

  // Leaves out members of other kinds. Throws a SevereError if `json` is not a JSON object.
  static Document FromJson(std::string_view json);

  bool operator==(const Document&) const = default;

 private:
  friend struct DocumentCodec;

  std::map<std::string, uint64_t> numbers_;
  std::map<std::string, std::string> texts_;
  std::map<std::string, std::vector<Document>> lists_;
};

}  // namespace longshore
