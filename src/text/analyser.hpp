#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace blendspace::text {

/// Turns text into words and stems, alike for documents and for queries.
class Analyser {
 public:
  /// `language` names a Snowball stemmer, or is "none".
  /// @throws UsageError for a language that Snowball lacks.
  /// With `keeps_signs`, C++ and C# are words with their signs.
  Analyser(const std::string& language, const std::vector<std::string>& stopwords,
           bool keeps_signs = false);
  Analyser(Analyser&&) noexcept;
  ~Analyser();

  /// Calls `visit` with each word as it is written, by Unicode's rules. `text` is valid UTF-8.
  void for_each_word(std::string_view text,
                     const std::function<void(std::string_view)>& visit) const;

  struct Term {
    /// Case-folded.
    std::string word;
    /// Empty for a stop word.
    std::string stem;
  };
  Term term_of(std::string_view written) const;
  /// Of a `Term::word` that is no stop word.
  std::string stem_of(std::string_view word) const;

  /// The terms of a text in order, without stop words.
  std::vector<Term> terms(std::string_view text) const;

 private:
  struct Tools;
  std::unique_ptr<Tools> tools_;
};

/// Snowball's own name for a language that has a stop list or elisions: `english` for `en` or
/// `eng`.
std::string language_name(std::string_view language);

/// The built-in list: French for the French stemmer, English for English and for none.
std::vector<std::string> default_stopwords(const std::string& language);

/// Concepts of up to this many words, stop words apart, are found in text.
inline constexpr std::size_t longest_phrase = 3;

/// The key of the alias that leads from a stem, or from stems joined by spaces, to its term. No
/// label holds a tab, so no query can mean it by accident.
inline std::string stem_key(std::string_view stems) { return "\t" + std::string(stems); }

}  // namespace blendspace::text
