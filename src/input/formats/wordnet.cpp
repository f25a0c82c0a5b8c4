#include <algorithm>
#include <charconv>
#include <filesystem>
#include <unordered_map>

#include "core/strings.hpp"
#include "input/format.hpp"

namespace blendspace::input {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 4> parts_of_speech{"noun", "verb", "adj", "adv"};

/// A pointer and its inverse are both in the files, so only one of each pair is named here; one
/// that is its own inverse comes both ways. The rest are counted as filtered.
std::string_view relation_for(std::string_view pointer) {
  static const std::unordered_map<std::string_view, std::string_view> relations{
      {"@", "IsA"},         {"@i", "InstanceOf"}, {"#m", "MemberOf"},    {"#p", "PartOf"},
      {"%s", "MadeOf"},     {"!", "Antonym"},     {"&", "SimilarTo"},    {"=", "Attribute"},
      {"*", "Entails"},     {">", "Causes"},      {"\\", "DerivedFrom"}, {";c", "HasContext"},
      {";r", "HasContext"}, {";u", "HasContext"}};
  const auto found = relations.find(pointer);
  return found != relations.end() ? found->second : "";
}

/// The fields of one line of a data or index file.
class WordNetLine {
 public:
  explicit WordNetLine(std::string_view line)
      : fields_(words_of(line.substr(0, line.find(" | ")))) {}
  std::string_view word() {
    if (next_ == fields_.size())
      throw BadLine("the WordNet entry ends too soon; install the database again");
    return fields_[next_++];
  }
  std::uint32_t number(int base = 10) {
    const std::string_view digits = word();
    std::uint32_t value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value, base).ptr != digits.end())
      throw BadLine("this is no WordNet entry; install the database again");
    return value;
  }

 private:
  std::vector<std::string_view> fields_;
  std::size_t next_ = 0;
};

/// Without an adjective's marker, as in `galore(ip)`.
std::string lemma_of(std::string_view written) {
  std::string lemma =
      lower_ascii(written.substr(0, written.ends_with(')') ? written.rfind('(') : written.size()));
  std::ranges::replace(lemma, '_', ' ');
  return lemma;
}

std::uint64_t synset_key(char part, std::uint32_t offset) {
  return std::uint64_t{offset} << 8 | static_cast<unsigned char>(part == 's' ? 'a' : part);
}

struct Synset {
  std::vector<std::string> lemmas;
  /// For each lemma, as `dog.n.01`.
  std::vector<std::string> senses;
};

/// Pointers cross the four data files, so reading one needs the words of all. WordNet is small.
class WordNetParser : public WholeFileParser {
 public:
  explicit WordNetParser(const Opening& opening)
      : WholeFileParser(opening),
        folder_(fs::path(path).parent_path()),
        merges_(opening.reading.senses == recipe::Senses::merge) {
    layout.clear();
    for (const std::string_view part : parts_of_speech) {
      if (fs::exists(file("data", part))) parts_.push_back(part);
    }
    const std::string name = fs::path(path).filename();
    if (!name.starts_with("data.") || parts_.empty())
      fail("{} is not one of WordNet's data files; name the folder that holds data.noun", path);
    own_part_ = name.substr(name.find('.') + 1);
  }

  void read(Sink& sink) override {
    // Parsing all four takes longer than the rest, so a rank keeps them for its next file.
    static std::pair<std::string, std::unordered_map<std::uint64_t, Synset>> loaded;
    const std::string key =
        fmt::format("{} {} {}", folder_.string(), merges_,
                    fs::last_write_time(file("data", parts_[0])).time_since_epoch().count());
    if (loaded.first != key) loaded = {key, load_synsets()};
    for_each_entry(file("data", own_part_),
                   [&](WordNetLine& entry) { emit(entry, loaded.second, sink); });
  }

 private:
  std::string file(std::string_view kind, std::string_view part) const {
    return folder_ / fmt::format("{}.{}", kind, part);
  }

  static void for_each_entry(const std::string& name,
                             const std::function<void(WordNetLine&)>& visit) {
    for_each_line(name, [&](std::string_view line, Index /*number*/) {
      if (line.empty() || line.front() == ' ') return;
      WordNetLine entry(line);
      visit(entry);
    });
  }

  static std::uint64_t read_synset(WordNetLine& entry, std::vector<std::string>& lemmas) {
    const std::uint32_t offset = entry.number();
    entry.word();
    const char part = entry.word().front();
    for (std::uint32_t count = entry.number(16); count > 0; --count, entry.word())
      lemmas.push_back(lemma_of(entry.word()));
    if (lemmas.empty()) throw BadLine("the synset has no words; install the database again");
    return synset_key(part, offset);
  }

  std::unordered_map<std::uint64_t, Synset> load_synsets() const {
    std::unordered_map<std::uint64_t, Synset> synsets;
    for (const std::string_view part : parts_) {
      for_each_entry(file("data", part), [&](WordNetLine& entry) {
        Synset synset;
        const std::uint64_t key = read_synset(entry, synset.lemmas);
        for (const std::string& lemma : synset.lemmas) {
          if (!merges_)
            synset.senses.push_back(
                fmt::format("{}.{}.{:08}", lemma, static_cast<char>(key), key >> 8));
        }
        synsets[key] = std::move(synset);
      });
      if (merges_ || !fs::exists(file("index", part))) continue;
      for_each_entry(file("index", part), [&](WordNetLine& entry) {
        const std::string lemma = lemma_of(entry.word());
        const char letter = entry.word().front();
        const std::uint32_t count = entry.number();
        for (std::uint64_t skipped = std::uint64_t{entry.number()} + 2; skipped > 0; --skipped)
          entry.word();
        for (std::uint32_t sense = 1; sense <= count; ++sense) {
          const auto found = synsets.find(synset_key(letter, entry.number()));
          for (std::size_t i = 0; found != synsets.end() && i < found->second.lemmas.size(); ++i) {
            if (found->second.lemmas[i] == lemma)
              found->second.senses[i] = fmt::format("{}.{}.{:02}", lemma, letter, sense);
          }
        }
      });
    }
    return synsets;
  }

  /// The labels at one end of a pointer: one word of the synset, counted from 1, or all of them.
  std::span<const std::string> ends(const Synset& synset, std::size_t word) const {
    if (word > synset.lemmas.size())
      throw BadLine("a pointer names a word that its synset lacks; install the database again");
    if (!merges_) return std::span(synset.senses).first(1);
    return word == 0 ? std::span(synset.lemmas) : std::span(synset.lemmas).subspan(word - 1, 1);
  }

  void emit(WordNetLine& entry, const std::unordered_map<std::uint64_t, Synset>& synsets,
            Sink& sink) const {
    std::vector<std::string> lemmas;
    const Synset& from = synsets.at(read_synset(entry, lemmas));
    for (std::size_t i = 0; i < lemmas.size(); ++i) {
      if (!merges_) sink.sense(lemmas[i], from.senses[0], from.senses[i]);
      for (std::size_t j = i + 1; j < lemmas.size() && merges_; ++j) {
        if (lemmas[i] != lemmas[j]) sink.assertion(lemmas[i], "Synonym", lemmas[j], 1);
      }
    }
    for (std::uint32_t count = entry.number(); count > 0; --count) {
      const std::string_view relation = relation_for(entry.word());
      const std::uint32_t offset = entry.number();
      const auto to = synsets.find(synset_key(entry.word().front(), offset));
      const std::uint32_t words = entry.number(16);
      if (relation.empty() || to == synsets.end()) {
        sink.filtered(FilterReason::pointer);
        continue;
      }
      for (const std::string& start : ends(from, words >> 8)) {
        for (const std::string& end : ends(to->second, words & 0xFF)) {
          start != end ? sink.assertion(start, relation, end, 1)
                       : sink.filtered(FilterReason::pointer);
        }
      }
    }
  }

  fs::path folder_;
  bool merges_;
  std::vector<std::string_view> parts_;
  std::string own_part_;
};

bool is_wordnet(const Opening& opening) {
  const std::string name = fs::path(opening.head.path).filename();
  return name.starts_with("data.") && std::ranges::count(parts_of_speech, name.substr(5)) > 0;
}

}  // namespace

const Format formats::wordnet{"wordnet", is_wordnet, make_parser<WordNetParser>};

}  // namespace blendspace::input
