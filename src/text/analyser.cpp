#include "text/analyser.hpp"

#include <libstemmer.h>
#include <unicode/brkiter.h>
#include <unicode/utext.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/error.hpp"
#include "core/strings.hpp"
#include "text/labels.hpp"

namespace blendspace::text {
namespace {

/// A longer run is a hash or an encoded blob, and no word.
constexpr std::size_t longest_word = 200;

bool is_alphanumeric(char c) {
  return static_cast<unsigned>((c | 0x20) - 'a') < 26 || static_cast<unsigned>(c - '0') < 10;
}

/// ASCII that never belongs to a word, whatever stands around it.
bool always_breaks(char c) {
  return static_cast<unsigned char>(c) < 0x80 && !is_alphanumeric(c) && c != '.' && c != '\'' &&
         c != ',' && c != ';' && c != '_';
}

bool only_joins(char c) { return c == '.' || c == '\'' || c == ',' || c == ';'; }

/// The word with the `++` or `#` after it, where that is part of a name. In `a++b` and `page#top`
/// it is not, and in `C++17` it is.
std::string_view with_signs(std::string_view word, const char* text_end) {
  const std::string_view rest(word.data() + word.size(), text_end);
  const auto is_letter = [](char c) { return static_cast<unsigned>((c | 0x20) - 'a') < 26; };
  std::size_t signs = 0;
  if (rest.starts_with("++")) signs = 2;
  if (rest.starts_with('#') && word.size() == 1) signs = 1;
  if (signs == 0 || !is_letter(word.back()) || (signs < rest.size() && is_letter(rest[signs])))
    return word;
  return {word.data(), word.size() + signs};
}

}  // namespace

struct Analyser::Tools {
  std::unique_ptr<sb_stemmer, void (*)(sb_stemmer*)> stemmer{nullptr, sb_stemmer_delete};
  std::unique_ptr<icu::BreakIterator> breaks;
  icu::LocalUTextPointer view;
  std::unordered_set<std::string> stopwords;
  bool elides = false;
  bool keeps_signs = false;

  void break_up(std::string_view run, const std::function<void(std::string_view)>& visit) {
    UErrorCode status = U_ZERO_ERROR;
    if (!breaks)
      breaks.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
    if (!breaks)
      fail("ICU has no rules for breaking words ({}); install its data", u_errorName(status));
    view.adoptInstead(utext_openUTF8(view.orphan(), run.data(), std::ssize(run), &status));
    breaks->setText(view.getAlias(), status);
    for (std::int32_t begin = breaks->first(), end = 0;
         (end = breaks->next()) != icu::BreakIterator::DONE; begin = end) {
      if (breaks->getRuleStatus() >= UBRK_WORD_NONE_LIMIT) visit(run.substr(begin, end - begin));
    }
  }
};

Analyser::Analyser(const std::string& language, const std::vector<std::string>& stopwords,
                   bool keeps_signs)
    : tools_(std::make_unique<Tools>()) {
  tools_->keeps_signs = keeps_signs;
  const std::string own = language_name(language);
  tools_->elides = own == "french" || own == "italian" || own == "catalan";
  for (const std::string& word : stopwords) tools_->stopwords.insert(fold_case(word));
  if (language == "none") return;
  tools_->stemmer.reset(sb_stemmer_new(language.c_str(), "UTF_8"));
  if (tools_->stemmer) return;
  std::string known;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name)
    known.append(", ").append(*name);
  fail<UsageError>("there is no stemmer for '{}'; --stem takes none{}", language, known);
}

Analyser::Analyser(Analyser&&) noexcept = default;
Analyser::~Analyser() = default;

void Analyser::for_each_word(std::string_view text,
                             const std::function<void(std::string_view)>& visit) const {
  const auto take = [&](std::string_view word) {
    visit(tools_->keeps_signs ? with_signs(word, text.data() + text.size()) : word);
  };
  // ICU would give a run of ASCII letters and digits back whole, and takes ten times as long.
  for (const char *next = text.data(), *end = next + text.size(); next < end;) {
    while (next < end && (always_breaks(*next) || only_joins(*next))) ++next;
    const char* begin = next;
    while (next < end && is_alphanumeric(*next)) ++next;
    const char* plain_end = next;
    while (next < end && !always_breaks(*next)) ++next;
    std::string_view run(begin, next);
    while (!run.empty() && only_joins(run.back())) run.remove_suffix(1);
    if (run.empty()) continue;
    run.data() + run.size() == plain_end ? take(run) : tools_->break_up(run, take);
  }
}

Analyser::Term Analyser::term_of(std::string_view written) const {
  if (written.size() > longest_word) return {};
  Term term{fold_case(written)};
  constexpr std::string_view curly = "\u2019";
  for (std::size_t at = 0; (at = term.word.find(curly, at)) != std::string::npos;)
    term.word.replace(at, curly.size(), "'");
  if (const std::size_t at = term.word.find('\''); tools_->elides && at <= 2)
    term.word.erase(0, at + 1);
  if (term.word.empty() || tools_->stopwords.contains(term.word)) return term;
  term.stem = stem_of(term.word);
  return term;
}

std::string Analyser::stem_of(std::string_view word) const {
  sb_stemmer* stemmer = tools_->stemmer.get();
  if (stemmer == nullptr) return std::string(word);
  const sb_symbol* stem = sb_stemmer_stem(stemmer, reinterpret_cast<const sb_symbol*>(word.data()),
                                          static_cast<int>(word.size()));
  if (stem == nullptr) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(stem),
          static_cast<std::size_t>(sb_stemmer_length(stemmer))};
}

std::string language_name(std::string_view language) {
  static const std::map<std::string, std::string, std::less<>> by_code{
      {"en", "english"},  {"eng", "english"}, {"fr", "french"},
      {"fre", "french"},  {"fra", "french"},  {"it", "italian"},
      {"ita", "italian"}, {"ca", "catalan"},  {"cat", "catalan"}};
  const std::string lower = lower_ascii(language);
  const auto found = by_code.find(lower);
  return found != by_code.end() ? found->second : lower;
}

std::vector<Analyser::Term> Analyser::terms(std::string_view text) const {
  std::vector<Term> found;
  for_each_word(text, [&](std::string_view written) {
    if (Term term = term_of(written); !term.stem.empty()) found.push_back(std::move(term));
  });
  return found;
}

std::vector<std::string> default_stopwords(const std::string& language) {
  constexpr std::string_view english =
      "a an the this that these those each every either neither some any no all both few many much "
      "more most other another such own same several i me my mine myself we us our ours ourselves "
      "you your yours yourself he him his himself she her hers herself it its itself they them "
      "their theirs themselves who whom whose which what whatever someone something anyone "
      "anything everything nothing am is are was were be been being have has had having do does "
      "did doing done can cannot could may might must shall should will would about above across "
      "after against along among around at before behind below beside between beyond by down "
      "during except for from in into near of off on onto out over per since through throughout to "
      "toward towards under until up upon via with within without and but or nor so yet if unless "
      "because although though while whereas whether as than then thus hence therefore however "
      "moreover also too very only just even still already again ever never not now here there "
      "when where why how once often always perhaps rather quite else etc e.g i.e i'm i've i'd "
      "i'll it's he's she's that's there's we're they're you're don't doesn't didn't isn't aren't "
      "wasn't weren't won't can't couldn't wouldn't shouldn't hasn't haven't s t";
  constexpr std::string_view french =
      "le la les l un une des du de d au aux ce cet cette ces mon ma mes ton ta tes son sa ses "
      "notre nos votre vos leur leurs je tu il elle on nous vous ils elles me te se moi toi lui "
      "eux y en qui que quoi dont où et ou mais donc ni car si comme quand à dans par pour sur "
      "sous avec sans chez vers entre ne pas plus très aussi tout tous toute toutes même suis es "
      "est sommes êtes sont était étaient être été ai as a avons avez ont avait avoir eu";
  const std::string name = language_name(language);
  const bool is_english = name == "english" || name == "porter" || name == "none";
  const std::vector<std::string_view> words = words_of(name == "french" ? french
                                                       : is_english     ? english
                                                                        : "");
  return {words.begin(), words.end()};
}

}  // namespace blendspace::text
