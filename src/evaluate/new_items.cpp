#include "evaluate/new_items.hpp"

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/interner.hpp"
#include "core/log.hpp"
#include "input/lines.hpp"
#include "input/relation_rules.hpp"
#include "input/shards.hpp"
#include "text/labels.hpp"

namespace blendspace::evaluate {
namespace {

using model::Content;
using query::NewItem;

class ItemSink : public input::Sink {
 public:
  /// Keeps the items whose numbers lie in first..end.
  ItemSink(const query::Session& session, const recipe::Reading& reading, Index first, Index end)
      : session_(session),
        rules_(reading),
        transposes_(reading.transpose),
        first_(first),
        end_(end) {}

  void assertion(std::string_view start, std::string_view relation, std::string_view end,
                 double weight, std::string_view /*language*/) override {
    const input::RelationRule rule = rules_.rule_for(relation);
    if (!rule.asserts()) return;
    if (rule.inverted) std::swap(start, end);
    const bool new_end = session_.lexicon.find(end) == query::no_item;
    const bool new_start = session_.lexicon.find(start) == query::no_item;
    const auto add = [&](std::string_view own, std::string_view other, model::Side open) {
      if (NewItem* found = item(own, Content::assertions))
        found->assertions.push_back(
            {rule.relation, std::string(other), open, weight * rule.factor});
    };
    if (new_start || !new_end) add(start, end, model::Side::start);
    if (new_end && !new_start) add(end, start, model::Side::end);
  }

  void observation(std::string_view name, Index /*line*/, std::span<const std::string> variables,
                   std::span<const double> values) override {
    std::string label(name);
    if (!transposes_ && text::is_utf8(name)) {
      for (Index& repeat = repeats_[label];
           labels_.find(text::clean_label(label)) != Interner::vacant;)
        label = fmt::format("{} ({})", name, ++repeat + 1);
    }
    for (std::size_t v = 0; v < variables.size(); ++v) cell(label, variables[v], values[v]);
  }
  void cell(std::string_view row, std::string_view column, double value) override {
    if (transposes_) std::swap(row, column);
    const bool of_documents = session_.corpus.exists();
    if (NewItem* found =
            item(of_documents ? column : row, of_documents ? Content::documents : Content::cells))
      found->cells.emplace_back(of_documents ? row : column, value);
  }
  void document(std::string_view id, std::string_view text,
                std::span<const std::string> categories) override {
    if (labels_.find(text::clean_label(id)) != Interner::vacant)
      fail<input::BadLine>("the document id '{}' is repeated; give each document an id of its own",
                           text::excerpt(id));
    if (!text::is_utf8(text))
      throw input::BadLine("the text is not valid UTF-8; save the file as UTF-8");
    if (NewItem* found = item(id, Content::documents)) {
      found->text = text;
      found->categories.assign(categories.begin(), categories.end());
    }
  }

  Index count() const { return std::ssize(labels_.strings()); }
  std::vector<NewItem> items;

 private:
  NewItem* item(std::string_view written, Content content) {
    if (!text::is_utf8(written))
      throw input::BadLine("the line is not valid UTF-8; save the file as UTF-8");
    const std::string label = text::clean_label(written);
    const auto [number, is_new] = labels_.add(label);
    if (number < first_ || number >= end_) return nullptr;
    if (is_new) items.push_back({label, content});
    return &items[number - first_];
  }

  const query::Session& session_;
  input::RelationRules rules_;
  bool transposes_;
  Interner labels_;
  std::unordered_map<std::string, Index> repeats_;
  Index first_;
  Index end_;
};

}  // namespace

recipe::Reading reading_like(const query::Session& session, std::vector<std::string> paths) {
  const recipe::Reading& own =
      session.model.recipe.sources[session.corpus.exists() ? session.corpus.source() : 0].reading;
  // These formats cannot be told from a file's first lines.
  const bool keeps_format = own.format == "table" || own.format == "cells";
  return {.paths = std::move(paths),
          .format = keeps_format ? own.format : "auto",
          .columns = own.format == "table" ? own.columns : std::vector<std::string>(),
          .denials = own.denials,
          .vocabulary = own.vocabulary,
          .first_row = keeps_format ? own.first_row : recipe::FirstRow::automatic,
          .first_column = own.first_column,
          .transpose = own.transpose};
}

std::vector<NewItem> read_new_items(const query::Session& session, const recipe::Reading& reading,
                                    int part, int parts) {
  Index count = Interner::vacant;
  if (parts > 1) {
    ItemSink counter(session, reading, 0, 0);
    input::read_alone(reading, counter);
    count = counter.count();
  }
  ItemSink sink(session, reading, count * part / parts, count * (part + 1) / parts);
  input::read_alone(reading, sink);
  if (sink.count() == 0) fail("{} is empty; check the path and --format", reading.paths.at(0));
  return std::move(sink.items);
}

}  // namespace blendspace::evaluate
