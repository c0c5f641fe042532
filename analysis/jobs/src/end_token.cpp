// Finds the end token's name in a tokenizer's settings, and its id in the tables of tokens.
#include "end_token.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "vdc/support/error.hpp"
#include "vdc/support/files.hpp"
#include "vdc/support/names.hpp"

namespace vdc {
namespace {

namespace fs = std::filesystem;
using Document = nlohmann::json;

/// What `find` gives for this file, or nothing if there is no such file.
template <class Find>
auto find_in(const fs::path& file, const Find& find) -> decltype(find(Document())) {
  std::error_code ignored;
  if (!fs::exists(file, ignored)) return std::nullopt;
  try {
    return find(Document::parse(read_text_file(file).text));
  } catch (const Document::exception& error) {
    throw InputError(
        fmt::format("{}: cannot read the end token from it: {}", file.string(), error.what()));
  }
}

std::optional<std::string> name_of_end(const Document& settings) {
  const Document token = settings.value("eos_token", Document());
  if (token.is_null()) return std::nullopt;
  return (token.is_object() ? token.at("content") : token).get<std::string>();
}

std::optional<int> id_in_settings(const Document& settings, const std::string& name) {
  const Document added = settings.value("added_tokens_decoder", Document::object());
  for (const auto& [id, token] : added.items()) {
    if (token.at("content") == name) return Document::parse(id).get<int>();
  }
  return std::nullopt;
}

std::optional<int> id_by_name(const Document& ids, const std::string& name) {
  return ids.contains(name) ? std::optional(ids.at(name).get<int>()) : std::nullopt;
}

std::optional<int> id_in_tokenizer(const Document& tokenizer, const std::string& name) {
  for (const Document& token : tokenizer.value("added_tokens", Document::array())) {
    if (token.at("content") == name) return token.at("id").get<int>();
  }
  return id_by_name(tokenizer.at("model").at("vocab"), name);
}

}  // namespace

std::optional<int> read_end_token(const fs::path& folder, const Notify& notify) {
  std::optional<std::string> name = find_in(folder / "tokenizer_config.json", name_of_end);
  if (!name) name = find_in(folder / "special_tokens_map.json", name_of_end);
  if (!name) return std::nullopt;
  for (const auto& [file, find] :
       {std::pair{"tokenizer_config.json", &id_in_settings},
        std::pair{"tokenizer.json", &id_in_tokenizer}, std::pair{"added_tokens.json", &id_by_name},
        std::pair{"vocab.json", &id_by_name}}) {
    const auto find_name = [&name, find = find](const Document& all) { return find(all, *name); };
    if (const std::optional<int> id = find_in(folder / file, find_name)) return id;
  }
  notify(fmt::format("warning: no file of {} gives the id of its tokenizer's end token {}",
                     quote(folder.string()), quote(*name)));
  return std::nullopt;
}

}  // namespace vdc
