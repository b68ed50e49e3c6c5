#include "base/document.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"

namespace longshore {

// JSON holds characters, so each byte is stored as the Latin-1 character of its value.
struct DocumentCodec {
  static std::string Widen(const std::string& bytes) {
    std::string text;
    for (const unsigned char byte : bytes) {
      if (byte >= 0x80) text += static_cast<char>(0xC0 | (byte >> 6));
      text += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
    }
    return text;
  }

  static std::string Narrow(const std::string& text) {
    std::string bytes;
    for (size_t at = 0; at < text.size(); ++at) {
      const auto lead = static_cast<unsigned char>(text[at]);
      const bool widened = lead == 0xC2 || lead == 0xC3;
      bytes += widened ? static_cast<char>((lead << 6) | (text[++at] & 0x3F)) : text[at];
    }
    return bytes;
  }

  static nlohmann::json Encode(const Document& document) {
    nlohmann::json object = nlohmann::json::object();
    for (const auto& [name, number] : document.numbers_) object[Widen(name)] = number;
    for (const auto& [name, text] : document.texts_) object[Widen(name)] = Widen(text);
    for (const auto& [name, list] : document.lists_) {
      for (const Document& item : list) object[Widen(name)].push_back(Encode(item));
    }
    return object;
  }

  static Document Decode(const nlohmann::json& object) {
    Document document;
    for (const auto& [key, member] : object.items()) {
      const std::string name = Narrow(key);
      if (member.is_number_unsigned()) document.Set(name, member.get<uint64_t>());
      if (member.is_string()) document.Set(name, Narrow(member.get<std::string>()));
      if (!member.is_array()) continue;
      for (const nlohmann::json& item : member) {
        if (item.is_object()) document.Add(name, Decode(item));
      }
    }
    return document;
  }
};

namespace {

template <typename Member>
const Member& MemberOrEmpty(const std::map<std::string, Member>& members, const std::string& name) {
  static const Member empty{};
  const auto found = members.find(name);
  return found == members.end() ? empty : found->second;
}

}  // namespace

Document& Document::Set(const std::string& name, uint64_t number) {
  numbers_[name] = number;
  return *this;
}

Document& Document::Set(const std::string& name, std::string text) {
  texts_[name] = std::move(text);
  return *this;
}

Document& Document::Add(const std::string& list, Document item) {
  lists_[list].push_back(std::move(item));
  return *this;
}

bool Document::Has(const std::string& name) const {
  return numbers_.contains(name) || texts_.contains(name) || lists_.contains(name);
}

uint64_t Document::Number(const std::string& name) const { return MemberOrEmpty(numbers_, name); }

const std::string& Document::Text(const std::string& name) const { return MemberOrEmpty(texts_, name); }

const std::vector<Document>& Document::List(const std::string& name) const {
  return MemberOrEmpty(lists_, name);
}

std::string Document::ToJson() const { return DocumentCodec::Encode(*this).dump(); }

Document Document::FromJson(std::string_view json) {
  const nlohmann::json parsed = nlohmann::json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!parsed.is_object()) throw SevereError("stored state is damaged: it is not a JSON object");
  return DocumentCodec::Decode(parsed);
}

}  // namespace longshore
