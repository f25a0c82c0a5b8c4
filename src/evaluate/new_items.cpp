#include "evaluate/new_items.hpp"

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/error.hpp"
#include "core/interner.hpp"
#include "core/strings.hpp"
#include "input/lines.hpp"
#include "input/relation_rules.hpp"
#include "input/shard_reader.hpp"
#include "text/labels.hpp"

namespace blendspace::evaluate {
namespace {

/// A repeated row is named `name (2)`, and so on. All names that could clash have one stem.
std::string_view without_repeat_marks(std::string_view label) {
  while (label.ends_with(')')) {
    const std::size_t open = label.rfind(" (");
    if (open == std::string_view::npos ||
        !parse_integer(label.substr(open + 2, label.size() - open - 3)))
      break;
    label = label.substr(0, open);
  }
  return label;
}

class ItemSink : public input::Sink {
 public:
  ItemSink(const query::Session& session, const recipe::Reading& reading, int part, int parts)
      : session_(session),
        rules_(reading),
        transposes_(reading.transpose),
        part_(part),
        parts_(parts) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    const input::RelationRule rule = rules_.rule_for(relation);
    if (!rule.asserts()) return;
    if (rule.inverted) std::swap(start, end);
    const bool new_end = session_.lexicon.find(end) == query::no_item;
    const bool new_start = session_.lexicon.find(start) == query::no_item;
    const auto add = [&](std::string_view own, std::string_view its_start,
                         std::string_view its_end) {
      if (NewItem* found = item(own, NewItem::Kind::described_concept))
        found->features.push_back(
            {std::string(its_start), rule.relation, std::string(its_end), weight * rule.factor});
    };
    if (new_start || !new_end) add(start, "", end);
    if (new_end && !new_start) add(end, start, "");
  }

  void observation(std::string_view name, Index /*line*/, std::span<const std::string> variables,
                   std::span<const double> values) override {
    std::string label(name);
    if (!transposes_ && text::is_utf8(name) && is_own(text::clean_label(name))) {
      for (Index& repeat = repeats_[label];
           labels_.find(text::clean_label(label)) != Interner::vacant;)
        label = fmt::format("{} ({})", name, ++repeat + 1);
    }
    for (std::size_t v = 0; v < variables.size(); ++v) cell(label, variables[v], values[v]);
  }
  void cell(std::string_view row, std::string_view column, double value) override {
    if (transposes_) std::swap(row, column);
    const bool of_documents = session_.corpus.exists();
    if (NewItem* found = item(of_documents ? column : row,
                              of_documents ? NewItem::Kind::document : NewItem::Kind::row))
      found->cells.emplace_back(of_documents ? row : column, value);
  }
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> categories) override {
    if (labels_.find(text::clean_label(id)) != Interner::vacant)
      fail<input::BadLine>("the document id '{}' is repeated; give each document an id of its own",
                           text::excerpt(id));
    if (!text::is_utf8(text))
      throw input::BadLine("the text is not valid UTF-8; save the file as UTF-8");
    if (NewItem* found = item(id, NewItem::Kind::document)) {
      found->text = text;
      found->categories.assign(categories.begin(), categories.end());
    }
  }

  /// Whether the files have any item, in any part.
  bool met_any() const { return mentions_ > 0; }
  std::vector<NewItem> items;

 private:
  bool is_own(std::string_view label) const {
    return parts_ == 1 || hash(without_repeat_marks(label)) % parts_ == part_;
  }

  NewItem* item(std::string_view written, NewItem::Kind kind) {
    if (!text::is_utf8(written))
      throw input::BadLine("the line is not valid UTF-8; save the file as UTF-8");
    const std::string label = text::clean_label(written);
    ++mentions_;
    if (!is_own(label)) return nullptr;
    const auto [number, is_new] = labels_.add(label);
    if (is_new) items.push_back({.label = label, .kind = kind, .position = mentions_});
    return &items[number];
  }

  const query::Session& session_;
  input::RelationRules rules_;
  bool transposes_;
  Interner labels_;
  std::unordered_map<std::string, Index> repeats_;
  std::uint64_t part_;
  std::uint64_t parts_;
  Index mentions_ = 0;
};

}  // namespace

recipe::Reading reading_like(const query::Session& session, const InputFiles& files) {
  const recipe::Reading& own =
      session.model.recipe.sources[session.corpus.exists() ? session.corpus.source() : 0].reading;
  // These formats cannot be told from a file's first lines.
  const bool keeps_format = own.format == "table" || own.format == "cells";
  recipe::Reading reading{
      .paths = files.paths,
      .format = keeps_format ? own.format : "auto",
      .columns = own.format == "table" ? own.columns : std::vector<std::string>(),
      .denials = own.denials,
      .vocabulary = own.vocabulary,
      .first_row = keeps_format ? own.first_row : recipe::FirstRow::automatic,
      .first_column = own.first_column,
      .transpose = own.transpose};
  for (const auto& [name, value] : files.options) {
    const auto option =
        std::ranges::find(recipe::reading_options(), name, &recipe::OptionInfo::name);
    if (option == recipe::reading_options().end())
      fail<UsageError>("files have no option '{}'; use the long names of `blendspace infer --help`",
                       name);
    option->set(reading, value);
  }
  if (reading.paths.empty()) fail<UsageError>("name at least one file");
  return reading;
}

std::vector<NewItem> read_new_items(const query::Session& session, const recipe::Reading& reading,
                                    int part, int parts) {
  ItemSink sink(session, reading, part, parts);
  input::read_alone(reading, sink);
  if (!sink.met_any()) fail("{} is empty; check the path and --format", reading.paths.at(0));
  return std::move(sink.items);
}

}  // namespace blendspace::evaluate
