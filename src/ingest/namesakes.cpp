#include "ingest/names.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/strings.hpp"
#include "parallel/join.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

/// A qualifier is one of these, and then the suffix that shows it.
enum Mark : char {
  /// Tell a label from any namesake in any source.
  by_language = 'l',
  by_file = 'f',
  /// Tells a literal from a namesake in its own source.
  by_type = 't',
  /// Tell a folded IRI from other IRIs, and never from plain labels, which it is folded to meet.
  by_namespace = 'n',
  by_title = 'T',
  by_opaque_namespace = 'o',
  /// No qualifier, but an order not to fold.
  stays_address = 'a'
};

bool is_of_iri(std::string_view qualifier) {
  return qualifier.starts_with(by_namespace) || qualifier.starts_with(by_title) ||
         qualifier.starts_with(by_opaque_namespace);
}

bool is_global(std::string_view qualifier) {
  return qualifier.starts_with(by_language) || qualifier.starts_with(by_file);
}

bool is_home(std::string_view language, const recipe::Reading& reading) {
  const std::string home = lower_ascii(reading.home_language());
  return language.empty() || language == "mul" || language == home ||
         language.starts_with(home + "-");
}

/// All labels with one text.
class Namesakes {
 public:
  /// Each member is a source's number, a space and a qualifier. They are sorted.
  explicit Namesakes(Values members) {
    for (const std::string_view member : members) {
      const std::size_t space = member.find(' ');
      by_source_[member.substr(0, space)].insert(member.substr(space + 1));
      qualifiers_.insert(member.substr(space + 1));
    }
  }

  /// The qualifiers that must be shown, each between line breaks.
  std::string shown() const {
    std::string listed = "\n";
    for (const std::string_view qualifier : qualifiers_) {
      if (must_show(qualifier)) listed.append(qualifier).append("\n");
    }
    return listed;
  }

 private:
  bool must_show(std::string_view qualifier) const {
    if (is_global(qualifier)) return qualifiers_.size() > 1;
    if (qualifier.starts_with(by_type)) {
      return std::ranges::any_of(by_source_, [&](const auto& source) {
        return source.second.contains(qualifier) &&
               std::ranges::count_if(source.second, std::not_fn(is_global)) > 1;
      });
    }
    if (qualifier.starts_with(by_opaque_namespace))
      return std::ranges::count_if(qualifiers_, is_of_iri) > 1;
    // Of an article and a class with one name, the article is what other sources mean.
    const auto is_title = [](std::string_view each) { return each.starts_with(by_title); };
    if (!is_of_iri(qualifier) ||
        (is_title(qualifier) && std::ranges::count_if(qualifiers_, is_title) == 1))
      return false;
    return std::ranges::any_of(by_source_, [](const auto& source) {
      return std::ranges::count_if(source.second, is_of_iri) > 1;
    });
  }

  std::map<std::string_view, std::set<std::string_view>> by_source_;
  std::set<std::string_view> qualifiers_;
};

bool has_qualified(const StringTable& labels) {
  return std::ranges::find(labels.bytes, '\t') != labels.bytes.end();
}

}  // namespace

std::string spelling_of(std::string_view written, const recipe::Reading& reading) {
  const std::string_view word = text::without_sense(written);
  const std::string spelt = reading.labels == recipe::Labels::fold
                                ? text::fold_label(word, reading.home_language())
                                : text::clean_label(word);
  return reading.senses == recipe::Senses::merge
             ? spelt
             : spelt + text::clean_label(written.substr(word.size()));
}

std::string qualifier_of(const input::Term& term, std::string_view file,
                         const recipe::Reading& reading) {
  const bool folds = reading.labels == recipe::Labels::fold;
  if (term.kind == input::Term::Kind::node) return "";
  if (term.kind == input::Term::Kind::address) return {stays_address};
  if (term.kind == input::Term::Kind::local_node) {
    // Folding would make `_:A` and `_:a` one.
    const bool needs_spelling = folds && lower_ascii(term.text) != term.text;
    return fmt::format("{} ({}{}{})", char{by_file}, text::clean_label(file),
                       needs_spelling ? " " : "",
                       needs_spelling ? text::clean_label(term.text) : "");
  }
  if (const std::string language = lower_ascii(term.language); !is_home(language, reading))
    return fmt::format("{}@{}", char{by_language}, text::clean_label(language));
  if (!term.datatype.empty()) {
    const bool is_standard = term.datatype.starts_with("http://www.w3.org/2001/XMLSchema#");
    return fmt::format(
        "{}^^{}", char{by_type},
        text::clean_label(is_standard ? text::short_relation(term.datatype) : term.datatype));
  }
  // A plain string can only be mistaken for a node whose label it copies. Ids and IRIs have a digit
  // or a colon, and under --labels fold they are words themselves.
  const bool may_copy_node = !folds && term.text.find(' ') == std::string_view::npos &&
                             term.text.find_first_of(":0123456789") != std::string_view::npos;
  return may_copy_node ? fmt::format("{} (text)", char{by_type}) : "";
}

std::string qualified_spelling(std::string_view written, std::string_view qualifier,
                               const recipe::Reading& reading) {
  if (qualifier.starts_with(stays_address)) return text::clean_label(written);
  std::string spelt = spelling_of(written, reading);
  if (!qualifier.empty()) return spelt.append("\t").append(qualifier);
  const text::Iri iri(written);
  if (reading.labels != recipe::Labels::fold || iri.space.empty()) return spelt;
  if (!is_home(iri.language, reading))
    return fmt::format("{}\t{}@{}", spelt, char{by_language}, iri.language);
  const char mark = iri.is_title ? by_title : iri.is_opaque() ? by_opaque_namespace : by_namespace;
  return fmt::format("{}\t{} ({})", spelt, mark, text::clean_label(iri.space));
}

std::string with_qualifier_shown(std::string_view label) {
  const std::string_view plain = text_of(label);
  return std::string(plain).append(label.substr(std::min(label.size(), plain.size() + 2)));
}

std::string resolve_labels(parallel::Comm comm, std::span<const LabelSet> sets) {
  if (!comm.any(std::ranges::any_of(
          sets, [](const LabelSet& set) { return has_qualified(*set.labels); })))
    return "";
  StringPairs members;
  StringTable asked;
  for (const LabelSet& set : sets) {
    const std::string scope = set.is_apart ? fmt::format("{}\t", set.source) : "";
    const std::string source = fmt::format("{} ", set.source);
    for (std::size_t i = 0; i < set.labels->size(); ++i) {
      const std::string_view label = (*set.labels)[i];
      const std::string key = scope + std::string(text_of(label));
      members.push_back(
          key, source + std::string(is_qualified(label) ? label.substr(label.find('\t') + 1) : ""));
      if (is_qualified(label)) asked.push_back(key);
      // ConceptNet's `pain@fr` is a namesake of "pain"@fr, which must show its language to meet it.
      if (const std::size_t at = key.rfind('@');
          set.is_folded && !is_qualified(label) && at != std::string::npos)
        members.push_back(key.substr(0, at), fmt::format("{}{}", source, char{by_language}));
    }
  }
  const StringTable shown = parallel::join_by_key(
      comm, members, asked,
      [](std::string_view /*text*/, auto all) { return Namesakes(all).shown(); });

  std::size_t next = 0;
  std::vector<std::string> example;
  for (const LabelSet& set : sets) {
    const StringTable qualified = std::exchange(*set.labels, {});
    for (std::size_t i = 0; i < qualified.size(); ++i) {
      const std::string_view label = qualified[i];
      const bool shows =
          is_qualified(label) &&
          shown[next++].find(fmt::format("\n{}\n", label.substr(label.find('\t') + 1))) !=
              std::string_view::npos;
      set.labels->push_back(shows ? with_qualifier_shown(label) : std::string(text_of(label)));
      if (shows && example.empty()) example.push_back(with_qualifier_shown(label));
    }
  }
  example = comm.all_gather(example);
  return example.empty() ? "" : std::ranges::min(example);
}

void resolve_relations(parallel::Comm comm, std::span<const LabelSet> sets) {
  std::vector<std::string> mine;
  for (const LabelSet& set : sets) {
    for (std::size_t r = 0; r < set.labels->size() && set.is_folded; ++r) {
      const std::string_view relation = (*set.labels)[r];
      if (const std::string_view brief = text::short_relation(relation); brief != relation)
        mine.insert(mine.end(), {fmt::format("{} {}", set.source, brief), std::string(relation)});
    }
  }
  const std::vector<std::string> all = comm.all_gather(mine);
  std::map<std::string_view, std::set<std::string_view>> by_last_part;
  for (std::size_t i = 0; i < all.size(); i += 2) by_last_part[all[i]].insert(all[i + 1]);
  std::set<std::string_view> whole;
  for (const auto& [last_part, iris] : by_last_part) {
    if (iris.size() > 1) whole.insert(iris.begin(), iris.end());
  }
  for (const LabelSet& set : sets) {
    if (!set.is_folded) continue;
    *set.labels = respelt(*set.labels, [&](std::string_view relation) {
      return whole.contains(relation) ? relation : text::short_relation(relation);
    });
  }
}

bool has_unsettled(const Records& records, const recipe::Reading& reading) {
  for (std::size_t r = 0; r < records.relations.size() && reading.labels == recipe::Labels::fold;
       ++r) {
    if (text::short_relation(records.relations[r]) != records.relations[r]) return true;
  }
  return has_qualified(records.labels) || records.names.size() > 0;
}

}  // namespace blendspace::ingest
