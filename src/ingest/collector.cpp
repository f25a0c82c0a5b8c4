#include "ingest/collector.hpp"

#include <algorithm>
#include <cmath>

#include "core/strings.hpp"
#include "input/lines.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

using input::BadLine;

void require_label(std::string_view written) {
  if (written.size() > longest_label)
    fail<BadLine>("a label is longer than the limit of {} KiB; check the separator and --format",
                  longest_label >> 10);
  if (text::is_plain_label(written)) return;
  if (!text::is_utf8(written))
    fail<BadLine>("'{}' is not valid UTF-8; save the file as UTF-8", text::excerpt(written));
  if (text::clean_label(written).empty())
    throw BadLine("a label is empty; fill it in or remove the line");
}

std::string_view without_sense(std::string_view label) {
  return label.substr(0, label.size() - text::ConceptUri(label).sense.size());
}

}  // namespace

std::string spelling_of(std::string_view written, const recipe::Reading& reading) {
  const std::string_view word = without_sense(written);
  const std::string spelt = reading.labels == recipe::Labels::fold
                                ? text::fold_label(word, reading.home_language())
                                : text::clean_label(word);
  return reading.senses == recipe::Senses::merge
             ? spelt
             : spelt + text::clean_label(written.substr(word.size()));
}

Collector::Collector(const recipe::Reading& reading, model::Content content, TermCounter* terms)
    : reading_(reading), relation_rules_(reading), terms_(terms), records_{.content = content} {}

LocalIndex Collector::label(std::string_view written) {
  if (const LocalIndex known = labels_.find(written); known != Interner::vacant) return known;
  require_label(written);
  return labels_.add(written).first;
}

const RelationRule& Collector::rule(std::string_view written, LocalIndex& number) {
  if (number == Interner::vacant || relations_.strings()[number] != written)
    number = relations_.find(written);
  if (number == Interner::vacant) {
    require_label(written);
    rules_.push_back(relation_rules_.rule_for(written));
    number = relations_.add(written).first;
  }
  return rules_[number];
}

bool Collector::wants_language(std::string_view language) const {
  return language.empty() ||
         std::ranges::any_of(reading_.languages, [&](const std::string& wanted) {
           return lower_ascii(language) == lower_ascii(wanted) ||
                  language.substr(0, language.find('-')) == wanted;
         });
}

void Collector::assertion(std::string_view start, std::string_view relation, std::string_view end,
                          double weight, std::string_view language) {
  const RelationRule& use = rule(relation, last_relation_);
  const bool foreign =
      !reading_.languages.empty() &&
      !(wants_language(language) && wants_language(text::ConceptUri(start).language) &&
        wants_language(text::ConceptUri(end).language));
  if (use.use == RelationRule::Use::name && !foreign) {
    require_label(start);
    require_label(end);
    const bool is_home =
        language == (reading_.languages.empty() ? "en" : reading_.languages.front());
    names.push_back(spelling_of(start, reading_), (is_home            ? "0"
                                                   : language.empty() ? "1"
                                                                      : "2") +
                                                      spelling_of(end, reading_));
  }
  if (foreign || use.use != RelationRule::Use::assertion) return filtered();
  if (!std::isfinite(weight * use.factor))
    throw BadLine("the weight is too large for a number; correct it");
  if (last_start_ == Interner::vacant || labels_.strings()[last_start_] != start)
    last_start_ = label(start);
  Record record{last_start_, last_relation_, label(end), weight * use.factor};
  if (use.inverted) std::swap(record.start, record.end);
  records_.add(record);
  ++records_.account.used;
}

void Collector::implied_cell(std::string_view row, std::string_view column, double value) {
  records_.add({label(row), 0, label(column), value});
}

void Collector::cell(std::string_view row, std::string_view column, double value) {
  implied_cell(row, column, value);
  ++records_.account.used;
}

void Collector::document(std::string_view id, std::string_view text,
                         std::span<const std::string> categories) {
  if (!text::is_utf8(text)) throw BadLine("the text is not valid UTF-8; save the file as UTF-8");
  std::string listed;
  for (const std::string& category : categories) {
    require_label(category);
    listed.append(listed.empty() ? "" : "\t").append(text::clean_label(category));
  }
  const LocalIndex column = label(id);
  const std::string spelt = text::clean_label(id);
  document_ids.push_back(spelt);
  if (!listed.empty()) records_.categories.push_back(spelt, listed);
  for (const auto& [term, count] : terms_->count(text)) records_.add({term, 1, column, count});
  // A count of 0 keeps the column of a document that has no terms.
  records_.add({column, 0, column, 0});
  ++records_.account.used;
}

void Collector::sense(std::string_view word, std::string_view sense, std::string_view alias) {
  records_.senses.push_back(spelling_of(word, reading_), spelling_of(sense, reading_));
  records_.aliases.push_back(spelling_of(alias, reading_), spelling_of(sense, reading_));
}

Records Collector::finish() {
  const StringTable written = std::move(labels_).take();
  // Ids of documents stay as they are written.
  const recipe::Reading as_written{.senses = recipe::Senses::keep};
  const recipe::Reading& rules =
      records_.content == model::Content::documents ? as_written : reading_;
  records_.labels.bytes.reserve(written.bytes.size());
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::string_view label = written[i];
    const std::string_view word = without_sense(label);
    const bool stays = rules.labels == recipe::Labels::keep && word.size() == label.size() &&
                       text::is_plain_label(label);
    stays ? records_.labels.push_back(label) : records_.labels.push_back(spelling_of(label, rules));
    if (word.size() < label.size() && rules.senses != recipe::Senses::merge)
      records_.senses.push_back(spelling_of(word, rules), records_.labels[i]);
  }
  for (const RelationRule& each : rules_) records_.relations.push_back(each.relation);
  return std::move(records_);
}

}  // namespace blendspace::ingest
