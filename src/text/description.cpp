#include "text/description.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::text {
namespace {

constexpr std::size_t bag_lists = 5;
constexpr std::size_t head_list = 0;
/// Where each list after the head begins, among the words that follow the head.
constexpr std::array<std::size_t, bag_lists - 1> list_starts{0, 1, 3, 7};
constexpr std::array<float, bag_lists> list_prominences{1, 1, 0.6F, 0.3F, 0.12F};
constexpr std::array<float, bag_lists> list_counts{1, 1, 1, 1, 0.6F};

/// A longer beginning is a clause, and no name.
constexpr std::size_t longest_head = 6;
constexpr std::size_t letters_in_run = 4;
/// Stands between a stem and its word, where they differ.
constexpr char before_word = '\x1F';

using Lists = std::array<std::vector<std::string>, bag_lists>;

std::string entry_of(const Analyser::Term& term) {
  std::string entry = term.stem == term.word ? term.stem : term.stem + before_word + term.word;
  // Case folding can turn one sign into several words.
  std::ranges::replace(entry, ' ', '_');
  return entry;
}

std::string bag_from(Lists lists) {
  std::string bag;
  for (std::vector<std::string>& list : lists) {
    std::ranges::sort(list);
    bag.append(join(list, " ")).push_back('\t');
  }
  return bag;
}

/// A name such as "will" or "The Who" may have nothing but stop words.
void add_head(const Analyser& analyser, std::string_view head, Lists& lists) {
  std::vector<Analyser::Term> terms = analyser.terms(head);
  if (terms.empty()) {
    analyser.for_each_word(head, [&](std::string_view written) {
      if (const std::string word = analyser.term_of(written).word; !word.empty())
        terms.push_back({word, word});
    });
  }
  std::ranges::transform(terms, std::back_inserter(lists[head_list]), entry_of);
}

std::string_view head_of(std::string_view text) {
  std::size_t end = text.size();
  for (const std::string_view mark : {", ", ": ", "\n", "\uFF0C", "\u3001", "\uFF1A"})
    end = std::min(end, text.find(mark));
  constexpr std::size_t longest_head_bytes = 100;
  const std::string_view head = text.substr(0, end);
  return head.size() <= longest_head_bytes && words_of(head).size() <= longest_head ? head : "";
}

/// Calls `visit(list, stem, word)`.
template <class Visit>
void for_each_entry(std::string_view bag, Visit visit) {
  for (std::size_t list = 0; list < bag_lists && !bag.empty(); ++list) {
    const std::size_t end = std::min(bag.size() - 1, bag.find('\t'));
    for (const std::string_view entry : words_of(bag.substr(0, end)))
      visit(list, entry.substr(0, entry.find(before_word)),
            entry.substr(entry.find(before_word) + 1));
    bag.remove_prefix(end + 1);
  }
}

}  // namespace

std::string description_bag(const Analyser& analyser, std::string_view text, bool keeps_text) {
  Lists lists;
  const std::string_view head = head_of(text);
  add_head(analyser, head, lists);
  std::size_t place = 0;
  for (const Analyser::Term& term : analyser.terms(text.substr(head.size())))
    lists.at(std::ranges::upper_bound(list_starts, place++) - list_starts.begin())
        .push_back(entry_of(term));
  return bag_from(std::move(lists)) + (keeps_text ? on_one_line(text) : "");
}

std::string name_bag(const Analyser& analyser, std::string_view name) {
  Lists lists;
  add_head(analyser, fold_label(name), lists);
  return bag_from(std::move(lists));
}

std::string_view kept_text_in(std::string_view bag) { return bag.substr(bag.rfind('\t') + 1); }

bool may_be_name(std::string_view label) {
  return fold_label(label).find_first_of("0123456789") == std::string::npos;
}

std::vector<ConceptTerm> concept_terms(std::span<const std::string_view> bags,
                                       std::string_view name) {
  std::map<std::string, ConceptTerm, std::less<>> found;
  const auto entry = [&](std::string_view term, std::string_view word) -> ConceptTerm& {
    const std::string key(term);
    return found.try_emplace(key, ConceptTerm{key, std::string(word)}).first->second;
  };
  const auto add_to_name = [&](std::string_view stem, std::string_view word) {
    ConceptTerm& term = entry(stem, word);
    term.count += 1;
    term.is_in_name = true;
    const std::string marked = "<" + std::string(word) + ">";
    for (std::size_t at = 0; at == 0 || at + letters_in_run <= marked.size(); ++at)
      entry(" " + marked.substr(at, letters_in_run), "").count = 1;
  };
  for_each_entry(name, [&](std::size_t /*list*/, std::string_view stem, std::string_view word) {
    add_to_name(stem, word);
  });
  const bool is_named = !found.empty();
  for (const std::string_view bag : bags) {
    for_each_entry(bag, [&](std::size_t list, std::string_view stem, std::string_view word) {
      if (list == head_list && !is_named) return add_to_name(stem, word);
      ConceptTerm& term = entry(stem, word);
      if (list == head_list && term.is_in_name) return;
      term.count += list_counts.at(list);
      term.prominence = std::max(term.prominence, list_prominences.at(list));
    });
  }
  std::vector<ConceptTerm> terms;
  terms.reserve(found.size());
  for (auto& each : found) terms.push_back(std::move(each.second));
  return terms;
}

float term_rarity(double holders, double described) {
  return static_cast<float>(std::log((described + 1) / (std::min(holders, described) + 0.5)));
}

float term_weight(float count, float rarity) { return std::log1p(count) * rarity; }

}  // namespace blendspace::text
