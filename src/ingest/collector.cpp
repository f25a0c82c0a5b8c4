#include "ingest/collector.hpp"

#include <algorithm>
#include <cmath>

#include "core/strings.hpp"
#include "ingest/names.hpp"
#include "input/lines.hpp"
#include "input/quantities.hpp"
#include "model/attribute.hpp"
#include "model/category_tree.hpp"
#include "text/description.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

using input::BadLine;

constexpr std::size_t longest_label = 64 << 10;
constexpr char before_qualifier = '\xFF';
/// Makes a table's row a label of its own, whatever its name.
constexpr char before_place = '\xFE';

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

}  // namespace

Collector::Collector(const recipe::Reading& reading, model::Content content,
                     const model::Analysis& analysis, bool keeps_positions)
    : reading_(reading),
      relation_rules_(reading),
      keeps_positions_(keeps_positions),
      records_{.content = content, .analysis = analysis} {
  if (records_.has_text()) words_.emplace(analysis);
}

void Collector::start_file(const std::string& name, const std::string& scope) {
  file_ = name;
  scope_ = scope;
}

LocalIndex Collector::label(std::string_view written, std::string_view qualifier) {
  const std::string qualified =
      qualifier.empty() ? "" : fmt::format("{}{}{}", written, before_qualifier, qualifier);
  const std::string_view key = qualifier.empty() ? written : qualified;
  if (const LocalIndex known = labels_.find(key); known != Interner::vacant) return known;
  require_label(written);
  return labels_.add(key).first;
}

LocalIndex Collector::label(const input::Term& term) {
  return term.kind == input::Term::Kind::node
             ? label(term.text)
             : label(term.text, qualifier_of(term, scope_, reading_));
}

void Collector::settle(Waiting& waiting) {
  if (waiting.place != nullptr)
    *std::exchange(waiting.place, nullptr) =
        labels_.add({waiting.text.data(), waiting.length}).first;
}

void Collector::label_later(const input::Term& term, LocalIndex& place) {
  labels_.prefetch(term.text);
  Waiting& waiting = waiting_[waited_++ % waiting_.size()];
  settle(waiting);
  waiting.length = term.text.copy(waiting.text.data(), waiting.text.size());
  waiting.place = &place;
}

void Collector::label_all_that_wait() {
  for (Waiting& waiting : waiting_) settle(waiting);
}

std::string Collector::spelt(const input::Term& term) const {
  require_label(term.text);
  return qualified_spelling(term.text, qualifier_of(term, scope_, reading_), reading_);
}

const input::RelationRule& Collector::rule(std::string_view written) {
  if (last_relation_ == Interner::vacant || relations_.strings()[last_relation_] != written)
    last_relation_ = relations_.find(written);
  if (last_relation_ == Interner::vacant) {
    require_label(written);
    rules_.push_back(relation_rules_.rule_for(written));
    last_relation_ = relations_.add(written).first;
  }
  return rules_[last_relation_];
}

bool Collector::has_met_relation(std::string_view name) const {
  for (std::size_t r = 0; r < rules_.size(); ++r) {
    if (relation_rules_.stands_for(name, relations_.strings()[r])) return true;
  }
  return false;
}

bool Collector::wants_language(std::string_view language) const {
  // Wikidata's `mul` is for what all languages spell alike.
  if (language.empty() || language == "mul") return true;
  const std::string tag = lower_ascii(language);
  return std::ranges::any_of(reading_.languages, [&](const std::string& wanted) {
    return tag == lower_ascii(wanted) || tag.starts_with(lower_ascii(wanted) + "-");
  });
}

void Collector::filtered(input::FilterReason why) {
  ++tally.filtered.at(static_cast<std::size_t>(why));
  // A comment is no record, but the user should hear of one that looks like it.
  if (why != input::FilterReason::comment) ++records_.account.filtered;
}

void Collector::take_name(const input::Term& id, const input::RelationRule& rule,
                          const input::Term& name, bool has_terms) {
  require_label(name.text);
  const std::string candidate =
      name_candidate(spelling_of(name.text, reading_), name.language, reading_);
  if (rule.use == input::RelationRule::Use::literal_form) {
    records_.literal_forms.push_back(spelt(id), candidate);
  } else if (has_terms && name.kind != input::Term::Kind::literal) {
    records_.label_nodes.push_back(spelt(id), spelt(name));
  } else {
    records_.names.push_back(spelt(id), candidate);
  }
  prune_names();
  filtered(input::FilterReason::name);
}

void Collector::name(std::string_view id, std::string_view name) {
  require_label(name);
  records_.names.push_back(spelt({id}), name_candidate(spelling_of(name, reading_), "", reading_));
  prune_names();
}

void Collector::alias(std::string_view id, std::string_view name) {
  require_label(id);
  require_label(name);
  records_.aliases.push_back(spelling_of(name, reading_), spelling_of(id, reading_));
}

void Collector::count_detail(input::FilterReason kind) {
  if (!reading_.has_details_alone()) return filtered(kind);
  ++records_.account.used;
}

void Collector::description(const input::Term& about, const input::Term& text) {
  if (!text::is_utf8(text.text))
    throw BadLine("the text is not valid UTF-8; save the file as UTF-8");
  if (!reading_.languages.empty() && !wants_language(text.language))
    return filtered(input::FilterReason::language);
  if (!analyser_) {
    const model::Analysis analysis = analysis_of(reading_);
    analyser_.emplace(analysis.stem, analysis.stopwords, analysis.keeps_signs);
  }
  records_.descriptions.push_back(
      spelt(about), text::description_bag(analyser_.value(), text.text, reading_.keep_text));
  count_detail(input::FilterReason::description);
}

void Collector::attribute(const input::Term& about, std::string_view name, input::Quantity value) {
  require_label(name);
  records_.attributes.push_back(
      spelt(about), model::Attribute{text::clean_label(name), value.number, value.is_date}.text());
  count_detail(input::FilterReason::attribute);
}

void Collector::prune_names() {
  constexpr std::size_t least_worth_pruning = 20'000;
  if (records_.names.size() > 2 * names_after_pruning_ + least_worth_pruning) {
    keep_best_names(records_.names);
    names_after_pruning_ = records_.names.size();
  }
}

void Collector::take(const input::Term& start, std::string_view relation, input::Term end,
                     double weight, bool has_terms) {
  using Use = input::RelationRule::Use;
  const input::RelationRule& use = rule(relation);
  if (!reading_.languages.empty()) {
    const std::array languages{start.language, end.language, text::ConceptUri(start.text).language,
                               text::ConceptUri(end.text).language};
    tally.with_language += std::ranges::count(languages, "") < std::ssize(languages) ? 1 : 0;
    if (!std::ranges::all_of(languages,
                             [&](std::string_view each) { return wants_language(each); }))
      return filtered(input::FilterReason::language);
  }
  if (use.use == Use::name || use.use == Use::literal_form)
    return take_name(start, use, end, has_terms);
  if (use.use == Use::description) return description(start, end);
  if (!use.asserts())
    return filtered(use.use == Use::unwanted_address ? input::FilterReason::external_url
                                                     : input::FilterReason::relation);
  if (reading_.literals == recipe::Literals::typed && input::is_quantity(end) && weight > 0) {
    const std::optional<input::Quantity> value = input::quantity_of(end);
    return value ? attribute(start, use.relation, *value) : filtered(input::FilterReason::literal);
  }
  if (!std::isfinite(weight * use.factor))
    throw BadLine("the weight is too large for a number; correct it");
  if (use.use == Use::address) end.kind = input::Term::Kind::address;

  if (last_start_ == Interner::vacant || start.kind != input::Term::Kind::node ||
      labels_.strings()[last_start_] != start.text)
    last_start_ = label(start);
  // A label that may be refused must be looked at while its line is known.
  const bool can_wait = end.kind == input::Term::Kind::node &&
                        end.text.size() <= sizeof(Waiting::text) && text::is_plain_label(end.text);
  Record record{last_start_, last_relation_, can_wait ? 0 : label(end), weight * use.factor};
  if (use.inverted) std::swap(record.start, record.end);
  records_.add(record);
  if (Record& added = records_.pieces.back().back(); can_wait)
    label_later(end, use.inverted ? added.start : added.end);
  ++records_.account.used;
  tally.zero_weights += weight == 0 ? 1 : 0;
}

void Collector::assertion(std::string_view start, std::string_view relation, std::string_view end,
                          double weight, std::string_view language) {
  take({start}, relation, {end, input::Term::Kind::node, language}, weight, false);
}

void Collector::statement(const input::Term& start, std::string_view relation,
                          const input::Term& end, double weight) {
  take(start, relation, end, weight, true);
}

Record Collector::cell_record(LocalIndex row, LocalIndex column, double value) const {
  return reading_.transpose ? Record{column, 0, row, value} : Record{row, 0, column, value};
}

void Collector::implied_cell(std::string_view row, std::string_view column, double value) {
  const LocalIndex row_label = label(row);
  records_.add(cell_record(row_label, label(column), value));
}

void Collector::position(std::string_view row, std::string_view column) {
  if (keeps_positions_) return implied_cell(row, column, 0);
  const LocalIndex row_label = label(row);
  positions.push_back(cell_record(row_label, label(column), 0));
}

void Collector::cell(std::string_view row, std::string_view column, double value) {
  implied_cell(row, column, value);
  ++records_.account.used;
}

void Collector::observation(std::string_view name, Index line,
                            std::span<const std::string> variables,
                            std::span<const double> values) {
  if (variables.empty()) return;
  require_label(name);
  const std::string place = fmt::format("{}\t{:016x}", text::clean_label(file_), line);
  const LocalIndex row = labels_.add(fmt::format("{}{}{}", name, before_place, place)).first;
  for (std::size_t v = 0; v < variables.size(); ++v)
    records_.add(cell_record(row, label(variables[v]), values[v]));
  records_.account.used += std::ssize(variables);
  observations.labels.push_back(row);
  observations.places.push_back(spelling_of(*std::ranges::min_element(variables), reading_), place);
}

void Collector::titled_document(std::string_view id, std::string_view title, std::string_view text,
                                std::span<const std::string> categories) {
  if (!text::is_utf8(title) || !text::is_utf8(text))
    throw BadLine("the text is not valid UTF-8; save the file as UTF-8");
  require_label(id);
  std::string listed;
  for (const std::string_view written : categories) {
    const std::size_t marks = written.starts_with(model::list_mark) ? 1 : 0;
    require_label(written.substr(marks));
    listed.append(listed.empty() ? "" : "\t")
        .append(written.substr(0, marks))
        .append(text::clean_label(written.substr(marks)));
  }
  const std::string spelt_id = text::clean_label(id);
  if (!listed.empty()) records_.categories.push_back(spelt_id, listed);
  records_.texts.push_back(spelt_id, words_.value().words_of(input::titled(title, text)));
  if (reading_.keep_text)
    records_.originals.push_back(spelt_id, fmt::format("{}\n{}", text::on_one_line(title), text));
  ++records_.account.used;
}

void Collector::sense(std::string_view word, std::string_view sense, std::string_view alias) {
  records_.senses.push_back(spelling_of(word, reading_), spelling_of(sense, reading_));
  records_.aliases.push_back(spelling_of(alias, reading_), spelling_of(sense, reading_));
}

Records Collector::finish() {
  label_all_that_wait();
  const StringTable keys = std::move(labels_).take();
  // Ids of documents stay as they are written.
  const recipe::Reading as_written{.senses = recipe::Senses::keep};
  const recipe::Reading& rules =
      records_.content == model::Content::documents ? as_written : reading_;
  records_.labels.bytes.reserve(keys.bytes.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = keys[i];
    if (rules.labels == recipe::Labels::keep && text::is_plain_label(key) &&
        text::without_sense(key).size() == key.size()) {
      records_.labels.push_back(key);
      continue;
    }
    const std::size_t mark = key.find(before_qualifier);
    const std::string_view written = key.substr(0, std::min(mark, key.find(before_place)));
    records_.labels.push_back(qualified_spelling(
        written, mark != std::string_view::npos ? key.substr(mark + 1) : "", rules));
    if (rules.labels == recipe::Labels::fold && written != text_of(records_.labels[i]) &&
        (!rules.names.empty() || !text::Iri(written).name.empty()))
      records_.ids.push_back(records_.labels[i], text::clean_label(written));
    const std::string_view word = text::without_sense(written);
    if (word.size() < written.size() && rules.senses != recipe::Senses::merge &&
        records_.content == model::Content::assertions)
      records_.spelt_senses.push_back(spelling_of(word, rules), text_of(records_.labels[i]));
  }
  for (const input::RelationRule& each : rules_) records_.relations.push_back(each.relation);
  return std::move(records_);
}

}  // namespace blendspace::ingest
