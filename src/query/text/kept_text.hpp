#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/model.hpp"
#include "model/packed_text.hpp"

namespace blendspace::query {

/// The documents of the sources that were built with --keep-text.
class KeptText {
 public:
  explicit KeptText(const model::StoredModel& opened) : model_(opened) {
    for (std::size_t s = 0; s < opened.description.sources.size(); ++s) {
      if (opened.description.sources[s].content == model::Content::documents &&
          opened.file.has(model::schema::TextPaths(s).group))
        sources_.push_back(s);
    }
  }

  bool exists() const { return !sources_.empty(); }
  /// A document's title, a line break and its text, by its label. None if its source kept no text.
  /// It costs unpacking one block.
  std::optional<std::string> find(std::string_view label) const {
    for (const std::size_t s : sources_) {
      const std::string prefix = model_.description.sources[s].prefix();
      if (!label.starts_with(prefix)) continue;
      model::PackedText text(model_.file, s);
      if (const Index place = text.ids().find(label.substr(prefix.size())); place >= 0)
        return std::string(text.document(place));
    }
    return std::nullopt;
  }

 private:
  const model::StoredModel& model_;
  std::vector<std::size_t> sources_;
};

}  // namespace blendspace::query
