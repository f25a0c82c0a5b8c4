#include "curation/duplicates/entry_names.hpp"

#include <algorithm>
#include <cctype>

#include "core/hash.hpp"
#include "core/sorted.hpp"
#include "core/strings.hpp"
#include "parallel/exchange.hpp"
#include "parallel/structs.hpp"
#include "text/labels.hpp"

namespace blendspace::curation {
namespace {

constexpr const char* keys_path = "/keys";
/// A longer label is a sentence, and no name.
constexpr std::size_t most_words = 12;
/// Shorter names that differ in a letter are mostly different words.
constexpr std::size_t fewest_respelt_letters = 5;
constexpr std::size_t most_respelt_letters = 40;
constexpr std::size_t letters_for_two_edits = 12;
constexpr std::size_t most_of_one_key = 30;

/// What a key says of its entry's name: that it has just these words, that it has these among
/// others, or that it has these letters, perhaps with one more.
enum KeyKind : std::uint64_t { whole, part, spelling };

std::uint64_t key_of(KeyKind kind, std::span<const std::string> words) {
  std::uint64_t sum = 0;
  for (const std::string& word : words) sum += mix(hash(word));
  return mix(kind, sum);
}

/// Calls `visit` with the name's phrases, and with it less any one word.
template <class Visit>
void for_each_part(const EntryName& name, Visit visit) {
  const std::span<const std::string> words = name.words;
  for (std::size_t first = 0; first < words.size(); ++first) {
    for (std::size_t count = 1; first + count <= words.size() && count < words.size(); ++count)
      visit(words.subspan(first, count));
    if (first == 0 || first + 1 == words.size()) continue;
    std::vector<std::string> rest = name.words;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(first));
    visit(rest);
  }
}

/// Two names within one edit share one of these, as in SymSpell.
std::vector<std::uint64_t> spelling_keys(const EntryName& name) {
  const std::string letters = name.letters();
  std::vector<std::uint64_t> keys{mix(spelling, hash(letters))};
  if (letters.size() < fewest_respelt_letters || letters.size() > most_respelt_letters) return keys;
  for (std::size_t at = 0; at < letters.size(); ++at) {
    if (std::isdigit(static_cast<unsigned char>(letters[at])) == 0)
      keys.push_back(mix(spelling, hash(std::string(letters).erase(at, 1))));
  }
  return keys;
}

bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }

/// With a space where `camelCase` has a hump.
std::string parted(std::string_view label) {
  std::string text;
  for (const char c : label) {
    if (!text.empty() && std::islower(static_cast<unsigned char>(text.back())) != 0 &&
        std::isupper(static_cast<unsigned char>(c)) != 0)
      text += ' ';
    text += c;
  }
  return text;
}

std::vector<std::string> sorted(std::vector<std::string> words) {
  std::ranges::sort(words);
  return words;
}

std::vector<std::string> words_of_one_alone(const EntryName& one, const EntryName& other) {
  std::vector<std::string> differing;
  std::ranges::set_symmetric_difference(sorted(one.words), sorted(other.words),
                                        std::back_inserter(differing));
  return differing;
}

}  // namespace

bool are_opposed(const EntryName& one, const EntryName& other) {
  static const std::vector<std::string_view> negations =
      words_of("not non no never anti without nicht kein pas");
  const auto is_negation = [](const std::string& word) {
    return std::ranges::count(negations, word) > 0;
  };
  const std::vector<std::string> differing = words_of_one_alone(one, other);
  if (differing.size() == 1) return is_negation(differing.front());
  return differing.size() == 2 &&
         (differing[0].ends_with(differing[1]) || differing[1].ends_with(differing[0]));
}

EntryName::EntryName(std::string_view label) {
  // Things that share a name have their ids after it.
  if (const std::size_t at = label.rfind(" (");
      label.ends_with(')') && at != std::string_view::npos &&
      label.find_first_of("0123456789:/", at) != std::string_view::npos)
    label = label.substr(0, at);
  if (const text::Iri iri(label); !iri.name.empty()) label = iri.name;
  if (const text::ConceptUri uri(label); !uri.language.empty()) label = uri.word;
  const bool has_digit = std::ranges::any_of(label, is_digit);
  if (has_digit && label.find_first_of(" _") == std::string_view::npos) return;
  std::string plain = parted(label);
  if (std::ranges::any_of(plain, [](unsigned char c) { return !isascii(c); }))
    plain = text::without_accents(text::fold_case(plain));
  for (char& c : plain) {
    // C++ is not C.
    const bool is_mark = std::ispunct(static_cast<unsigned char>(c)) != 0 && c != '+' && c != '#';
    c = is_mark ? ' ' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  for (const std::string_view word : words_of(plain)) words.emplace_back(word);
  const auto is_word = [](const std::string& word) {
    return word.size() > 1 && std::ranges::none_of(word, is_digit);
  };
  if (words.size() > most_words || std::ranges::none_of(words, is_word)) words.clear();
}

std::string EntryName::letters() const { return join(words, ""); }

EntryName EntryName::varied(Kinship kinship, const EntryName& stranger, Random& random) const {
  if (kinship == Kinship::unlike || !exists()) return stranger;
  EntryName name = *this;
  const auto any_of = [&](auto& items) {
    return items.begin() + static_cast<std::ptrdiff_t>(random.below(items.size()));
  };
  if (kinship == Kinship::respelt) {
    // Otherwise they differ in case or punctuation alone.
    constexpr double share_with_edit = 0.6;
    if (letters().size() >= fewest_respelt_letters && random.uniform() < share_with_edit)
      any_of(name.words)->push_back('s');
  } else if (words.size() > 1 && (random.below(2) == 0 || !stranger.exists())) {
    name.words.erase(any_of(name.words));
  } else if (stranger.exists()) {
    name.words.insert(random.below(2) == 0 ? name.words.begin() : name.words.end(),
                      *any_of(stranger.words));
  }
  return name;
}

Kinship kinship_of(const EntryName& one, const EntryName& other) {
  if (!one.exists() || !other.exists()) return Kinship::unlike;
  const std::vector<std::string> first = sorted(one.words);
  const std::vector<std::string> second = sorted(other.words);
  std::array letters{one.letters(), other.letters()};
  if (first == second || letters[0] == letters[1]) return Kinship::respelt;
  if (are_opposed(one, other)) return Kinship::unlike;
  if (std::ranges::includes(first, second) || std::ranges::includes(second, first))
    return Kinship::contained;
  const std::size_t fewest = std::min(letters[0].size(), letters[1].size());
  const std::size_t edits = fewest >= letters_for_two_edits    ? 2
                            : fewest >= fewest_respelt_letters ? 1
                                                               : 0;
  if (query::edit_distance(letters[0], letters[1], edits) > edits) return Kinship::unlike;
  // `henry vi` and `henry vii` are siblings, as are `vitamin a` and `vitamin c`.
  constexpr std::size_t longest_numeral = 3;
  const bool are_numbered =
      std::ranges::all_of(words_of_one_alone(one, other),
                          [](const std::string& word) { return word.size() <= longest_numeral; });
  for (std::string& each : letters) std::erase_if(each, std::not_fn(is_digit));
  return are_numbered || letters[0] != letters[1] ? Kinship::unlike : Kinship::respelt;
}

NameIndex::NameIndex(parallel::Comm comm, const Entries& entries) {
  std::vector<Keyed> own;
  const auto share = parallel::Partition::even(comm, entries.count());
  comm.agree([&] {
    for (auto entry = static_cast<EntryId>(share.begin()); entry < share.end(); ++entry) {
      const EntryName name =
          entries.is_compared(entry) ? EntryName(entries.name(entry)) : EntryName();
      if (!name.exists()) continue;
      own.push_back({key_of(whole, name.words), entry});
      for_each_part(name, [&](std::span<const std::string> words) {
        own.push_back({key_of(part, words), entry});
      });
      for (const std::uint64_t key : spelling_keys(name)) own.push_back({key, entry});
    }
  });
  if (!comm.any(!own.empty())) return;
  // Keys are evenly spread, so equal ranges of them share out the sorting.
  Buffer<Keyed> arrived = parallel::send_to(comm, std::exchange(own, {}), [&](const Keyed& each) {
    return static_cast<int>((static_cast<__uint128_t>(each.key) * comm.size()) >> 64);
  });
  const auto both = [](const Keyed& each) { return std::pair(each.key, each.entry); };
  std::ranges::sort(arrived, {}, both);
  erase_repeats(arrived, both);
  file_.emplace(comm, [&](parallel::ArraySink& sink) {
    parallel::write_structs<std::uint64_t>(sink, keys_path, arrived);
  });
  comm.agree([&] { keys_ = {file_->reader().file(), keys_path}; });
}

std::span<const NameIndex::Keyed> NameIndex::with(std::uint64_t key) const {
  return with_key(std::span(keys_.begin(), keys_.end()), key, &Keyed::key);
}

std::vector<EntryId> NameIndex::near(const EntryName& name) const {
  std::vector<EntryId> found;
  if (!name.exists()) return found;
  const auto add = [&](std::uint64_t key) {
    const std::span<const Keyed> holders = with(key);
    for (std::size_t i = 0; i < holders.size() && holders.size() <= most_of_one_key; ++i)
      found.push_back(static_cast<EntryId>(holders[i].entry));
  };
  add(key_of(whole, name.words));
  add(key_of(part, name.words));
  for_each_part(name, [&](std::span<const std::string> words) { add(key_of(whole, words)); });
  std::ranges::for_each(spelling_keys(name), add);
  std::ranges::sort(found);
  erase_repeats(found);
  return found;
}

Index NameIndex::count_containing(std::span<const std::string> words) const {
  return std::ssize(with(key_of(part, words)));
}

}  // namespace blendspace::curation
