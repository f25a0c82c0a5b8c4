#include "learning/assertions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>
#include <string_view>

#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "model/schema.hpp"
#include "parallel/exchange.hpp"
#include "parallel/join.hpp"
#include "text/analyser.hpp"

namespace blendspace::learning {

namespace {

/// A longer label is a sentence, whose single words say little about it.
constexpr std::size_t most_linked_words = 8;

/// For each of this rank's concepts, the number of assertions that name it.
Buffer<std::uint32_t> count_mentions(const Base& base, const WeightedTriples& assertions) {
  Buffer<std::uint32_t> mentions(base.owners.size(), 0);
  std::vector<Concept> ends;
  std::vector<int> owners;
  for (const WeightedTriple& assertion : assertions) {
    ++mentions[assertion.triple.start - base.owners.begin()];
    ends.push_back(assertion.triple.end);
    owners.push_back(base.owners.owner(ends.back()));
  }
  for (const Concept end : parallel::Route(base.comm, owners).send(ends))
    ++mentions[end - base.owners.begin()];
  return mentions;
}

/// Ids such as `/m/027rn` and `dog.n.01` are no words.
bool is_word(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) {
    return std::isalpha(c) != 0 || c >= 0x80 || c == '\'' || c == '-';
  });
}

/// `not wild` must not pass for a form of `wild`, although `not` is a stop word.
bool is_negation(std::string_view word) {
  constexpr std::array negations{"not", "no", "non", "never", "without", "cannot", "pas", "sans"};
  return word.ends_with("n't") || std::ranges::count(negations, lower_ascii(word)) > 0;
}

/// The stems of a label's words, without stop words. Empty for an id or a negated phrase.
std::vector<std::string> stems_of(const text::Analyser& analyser, std::string_view label) {
  const std::vector<std::string_view> words = words_of(label);
  std::vector<std::string> stems;
  if (words.size() > most_linked_words || std::ranges::none_of(words, is_word) ||
      std::ranges::any_of(words, is_negation))
    return stems;
  for (const std::string_view word : words) {
    std::string stem = is_word(word) ? analyser.term_of(word).stem : std::string(word);
    if (!stem.empty()) stems.push_back(std::move(stem));
  }
  return stems;
}

void link_words(const Base& base, const StringTable& labels, const Buffer<std::uint32_t>& mentions,
                std::vector<WeightedTriple>& links) {
  StringPairs offered;
  StringTable asked;
  std::vector<Triple> wanted;
  base.comm.agree([&] {
    const std::string language = text::language_name(base.recipe.sources.front().reading.stem);
    const text::Analyser analyser(language, text::default_stopwords(language));
    const auto kinds = base.file.read<std::uint16_t>(model::schema::row_kinds, base.owners.begin(),
                                                     base.owners.size());
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (mentions[i] == 0) continue;
      const auto own = static_cast<Concept>(base.owners.begin() + i);
      const bool is_apart = kinds[i] >> 8 != 0;
      const std::string prefix(labels[i].substr(0, is_apart ? labels[i].find(':') + 1 : 0));
      const std::vector<std::string> stems = stems_of(analyser, labels[i].substr(prefix.size()));
      const auto ask = [&](const std::string& key, Derived link) {
        asked.push_back(prefix + key);
        wanted.push_back({own, base.codes().derived(link), no_concept});
      };
      if (stems.empty()) continue;
      // The first value by bytes is that of the concept with the most mentions.
      offered.push_back(prefix + join(stems, " "), fmt::format("{:010} {}", ~mentions[i], own));
      ask(join(stems, " "), Derived::form_of);
      for (std::size_t w = 0; w < stems.size() && stems.size() > 1; ++w)
        ask(stems[w], w + 1 == stems.size() ? Derived::ends_in_word : Derived::has_word);
    }
  });
  const StringTable found = parallel::first_values(base.comm, offered, asked);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (found[i].empty()) continue;
    wanted[i].end =
        static_cast<Concept>(parse_integer(found[i].substr(found[i].find(' ') + 1)).value_or(0));
    if (wanted[i].end != wanted[i].start) links.push_back({wanted[i], 1, 0});
  }
}

/// Adds a link between any two labels of different sources that have the same partner in a third,
/// so that a rule need not go the long way round. A concept with many partners, such as a word in a
/// dictionary, joins none.
void add_shortcuts(parallel::Comm comm, StringPairs& links) {
  constexpr std::size_t most_partners = 8;
  const auto source_of = [](std::string_view label) { return label.substr(0, label.find(':')); };
  StringPairs both_ways = links;
  both_ways.append({links.values, links.keys});
  parallel::for_each_key(
      comm, both_ways, [&](std::string_view /*label*/, std::span<const std::string_view> partners) {
        for (std::size_t a = 0; a < partners.size() && partners.size() <= most_partners; ++a) {
          for (std::size_t b = a + 1; b < partners.size(); ++b) {
            if (source_of(partners[a]) != source_of(partners[b]))
              links.push_back(partners[a], partners[b]);
          }
        }
      });
}

/// Collective. For this rank's starts, ascending.
WeightedTriples link_bridges(const Base& base) {
  // In one direction for all, so that two rules need not say the same.
  const auto bridged = [&](Index one, Index other) {
    return WeightedTriple{
        {static_cast<Concept>(std::min(one, other)), base.codes().derived(Derived::bridged_to),
         static_cast<Concept>(std::max(one, other))},
        1,
        0};
  };
  const query::Session& session = base.session;
  StringPairs sides;
  std::vector<WeightedTriple> non_matches;
  base.comm.agree([&] {
    const graph::Links::Pairs share = session.links.share(base.comm.rank(), base.comm.size());
    for (const auto& [from, to] : share.links) {
      if (from < to) sides.push_back(session.model.label(from), session.model.label(to));
    }
    for (const auto& [from, to] : share.non_matches) non_matches.push_back(bridged(from, to));
  });
  add_shortcuts(base.comm, sides);
  std::vector<WeightedTriple> links;
  base.comm.agree([&] {
    const query::Lexicon& lexicon = session.lexicon;
    for (std::size_t i = 0; i < sides.size(); ++i)
      links.push_back(bridged(lexicon.exact(sides.keys[i]), lexicon.exact(sides.values[i])));
  });
  // A shortcut must not join what a bridge says is not the same.
  const WeightedTriples barred = send_to_starts(base, non_matches);
  WeightedTriples arrived = send_to_starts(base, links);
  std::erase_if(arrived, [&](const WeightedTriple& link) {
    return std::ranges::binary_search(barred, link.triple, {}, &WeightedTriple::triple);
  });
  return arrived;
}

}  // namespace

void add_derived_links(const Base& base, WeightedTriples& assertions) {
  StringTable labels;
  base.comm.agree([&] { labels = owned_labels(base); });
  std::vector<WeightedTriple> links;
  link_words(base, labels, count_mentions(base, assertions), links);
  const auto take_in = [&](const WeightedTriples& arrived) {
    const auto middle = assertions.insert(assertions.end(), arrived.begin(), arrived.end());
    std::ranges::inplace_merge(assertions, middle, {}, &WeightedTriple::triple);
  };
  take_in(send_to_starts(base, links));
  if (!base.recipe.bridges.empty()) take_in(link_bridges(base));
  erase_repeats(assertions, &WeightedTriple::triple);
}

}  // namespace blendspace::learning
