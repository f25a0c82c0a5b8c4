#include "query/spellings.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "text/labels.hpp"

namespace blendspace::query {
namespace {

/// The table of edit distances between the starts of a fixed word and those of a text, with a row
/// for each letter of the text. Texts that begin alike share their first rows.
class EditTable {
 public:
  explicit EditTable(std::string_view word) : word_(word), cells_(word.size() + 1) {
    std::iota(cells_.begin(), cells_.end(), 0);
  }

  /// Turns to a text, and returns the length of its shortest start from which no text can be within
  /// `most` of the word; `npos` if there is none.
  std::size_t turn_to(std::string_view text, std::size_t most) {
    text_.resize(std::ranges::mismatch(text_, text).in1 - text_.begin());
    while (text_.size() < text.size()) {
      if (add_row(text[text_.size()]) <= most) continue;
      text_.pop_back();
      return text_.size() + 1;
    }
    return std::string_view::npos;
  }
  /// Of the whole text, if `turn_to` got through it.
  std::size_t distance() { return row(text_.size())[word_.size()]; }

 private:
  std::size_t* row(std::size_t i) { return &cells_[i * (word_.size() + 1)]; }

  /// Returns the row's least distance, which no later row goes below.
  std::size_t add_row(char letter) {
    text_ += letter;
    const std::size_t i = text_.size();
    cells_.resize((i + 1) * (word_.size() + 1));
    std::size_t* now = row(i);
    const std::size_t* above = row(i - 1);
    now[0] = i;
    for (std::size_t j = 1; j <= word_.size(); ++j) {
      now[j] =
          std::min({above[j] + 1, now[j - 1] + 1, above[j - 1] + (letter == word_[j - 1] ? 0 : 1)});
      const bool is_swap = i > 1 && j > 1 && letter == word_[j - 2] && text_[i - 2] == word_[j - 1];
      if (is_swap) now[j] = std::min(now[j], row(i - 2)[j - 2] + 1);
    }
    return *std::min_element(now, now + word_.size() + 1);
  }

  std::string_view word_;
  std::string text_;
  std::vector<std::size_t> cells_;
};

/// The first position after `from` for which `holds` is false. Most runs are short, so the steps
/// double.
template <class Holds>
Index end_of_run(Index from, Index end, Holds holds) {
  Index step = 1;
  for (; from + step < end && holds(from + step); step *= 2) from += step;
  return bisect(from + 1, std::min(end, from + step), holds);
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b, std::size_t most) {
  EditTable table(a);
  return table.turn_to(b, most) == std::string_view::npos ? std::min(table.distance(), most + 1)
                                                          : most + 1;
}

Spellings::Spellings(const model::StoredModel& opened)
    : model_(opened),
      is_stored_(opened.file.has(model::schema::spellings)),
      stored_keys_(opened.file, model::schema::spelling_keys),
      stored_rows_(opened.file, model::schema::spelling_rows) {}

Spellings::MadeIndex Spellings::make_index() const {
  const model::Description& description = model_.description;
  std::vector<std::pair<std::string, Item>> all;
  for (Item item = 0; item < description.rows + (model_.is_transposed() ? description.columns : 0);
       ++item) {
    if (model_.kind(item) != model::Kind::concept_label) continue;
    const std::string label = model_.label(item);
    const std::optional<std::string> other =
        text::other_spelling(label, model_.own_source(item) >= 0);
    if (other || !model_.is_row(item)) all.emplace_back(other.value_or(label), item);
  }
  std::ranges::sort(all);
  MadeIndex index;
  for (const auto& [key, item] : all) {
    index.keys.push_back(key);
    index.items.push_back(item);
  }
  return index;
}

std::array<Spellings::List, 2> Spellings::lists() const {
  const List labels{model_.description.rows, [this](Index i) { return model_.rows.labels[i]; },
                    [this](Index i) {
                      const bool is_own_key =
                          model_.kind(i) == model::Kind::concept_label &&
                          !text::other_spelling(model_.rows.labels[i], model_.own_source(i) >= 0);
                      return is_own_key ? i : no_item;
                    }};
  if (is_stored_)
    return {labels,
            {stored_keys_.size(), [this](Index i) { return stored_keys_[i]; },
             [this](Index i) { return stored_rows_[i]; }}};
  const MadeIndex& made = made_.get([&] { return make_index(); });
  return {labels,
          {std::ssize(made.items), [&made](Index i) { return made.keys[i]; },
           [&made](Index i) { return made.items[i]; }}};
}

std::vector<Item> Spellings::with_key(std::string_view key) const {
  std::vector<Item> items;
  for (const List& list : lists()) {
    for (Index i = bisect(0, list.size, [&](Index at) { return list.key(at) < key; });
         i < list.size && list.key(i) == key; ++i)
      items.push_back(list.item(i));
  }
  std::erase(items, no_item);
  return items;
}

void Spellings::for_each_starting(std::string_view start, const Visit& visit) const {
  for (const List& list : lists()) {
    for (Index i = bisect(0, list.size, [&](Index at) { return list.key(at) < start; });
         i < list.size && list.key(i).starts_with(start); ++i) {
      if (const Item item = list.item(i); item != no_item) visit(list.key(i), item);
    }
  }
}

void Spellings::for_each_near(std::string_view prefix, std::string_view word, std::size_t most,
                              const Visit& visit) const {
  EditTable table(word);
  for (const List& list : lists()) {
    Index i = bisect(0, list.size, [&](Index at) { return list.key(at) < prefix; });
    while (i < list.size && list.key(i).starts_with(prefix)) {
      const std::string_view key = list.key(i);
      const std::size_t hopeless = table.turn_to(key.substr(prefix.size()), most);
      if (hopeless != std::string_view::npos) {
        const std::string_view start = key.substr(0, prefix.size() + hopeless);
        i = end_of_run(i, list.size, [&](Index at) { return list.key(at).starts_with(start); });
        continue;
      }
      if (table.distance() <= most && list.item(i) != no_item) visit(key, list.item(i));
      ++i;
    }
  }
}

}  // namespace blendspace::query
