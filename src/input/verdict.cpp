#include "input/table.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "core/strings.hpp"

namespace blendspace::input {
namespace {

/// These can only be about negation. The next may as well head counts, or negative samples.
const Role sure_negation{"negated isnegated negation"};
const Role likely_negation{"not negate negative isnegative neg denied isdenied false isfalse"};
/// Under these, a word that is not known may be a no.
const Role sure_marks{"verdict judgement judgment istrue truthvalue iscorrect ismatch"};
const Role qualifiers{"qualifier qualifiers modifier predicatemodifier relationmodifier"};
const Role scores{"score confidence combinedscore probability prob conf similarity"};

/// In a column of negations these mean yes, although as marks they mean no.
bool is_not(std::string_view word) {
  const std::string lower = lower_ascii(trimmed(word));
  return lower == "not" || lower == "negated" || lower == "negative" || lower == "neg" ||
         lower == "denied";
}

/// `NOT|contributes_to`, or JSON's `["NOT"]`.
template <class IsNot>
bool lists_not(std::string_view value, IsNot is_that_word) {
  for (std::size_t begin = 0, end = 0; begin < value.size(); begin = end + 1) {
    end = std::min(value.size(), value.find_first_of("|,;[]\"", begin));
    if (is_that_word(value.substr(begin, end - begin))) return true;
  }
  return false;
}

}  // namespace

bool are_marks(std::span<const std::string> values) {
  // A few slips of the hand must not hide the rest.
  constexpr double least_fitting = 0.6;
  double given = 0;
  double fitting = 0;
  for (std::string value : values) {
    if (is_no_mark(value)) continue;
    std::ranges::replace(value, ',', '.');
    ++given;
    fitting += truth_of_word(value) || std::abs(parse_number(value).value_or(2)) <= 1 ? 1 : 0;
  }
  return fitting >= least_fitting * given;
}

bool are_yes_and_no(std::span<const std::string> values) {
  const auto is_bit = [](const std::string& value) {
    const std::optional<double> number = parse_number(value);
    return is_no_mark(value) || truth_of_word(value) || number == 0 || number == 1 || number == -1;
  };
  return std::ranges::all_of(values, is_bit) && !std::ranges::all_of(values, is_no_mark);
}

std::optional<double> RowVerdict::signed_weight() const {
  const double size = weight.value_or(1);
  if (is_negated) return size == 0 ? -1 : -std::abs(size);
  if (!mark) return lacks_mark ? std::nullopt : std::optional(size);
  if (!weight) return weight_of_mark(mark.value());
  if (mark.value() > 0) return size > 0 || !is_score ? size : 1;
  return is_score || size == 0 ? -1 : -std::abs(size);
}

VerdictField::VerdictField(std::string_view heading, std::span<const std::string> sample,
                           bool is_weight, bool is_lenient)
    : has_heading_(!heading.empty()), is_lenient_(is_lenient) {
  const auto is = [&](const Role& role) { return has_heading_ && role.is_named(heading); };
  bool has_word = false;
  bool has_zero = false;
  bool has_only_bits = true;
  for (const std::string& value : sample) {
    numbers_.observe(value);
    if (is_no_mark(value)) continue;
    const std::optional<bool> word = truth_of_word(value);
    const std::optional<double> number = parse_number(value);
    needs_mark_ = true;
    has_word |= word.has_value();
    has_yes_ |= word == true || number > 0;
    has_zero |= number == 0;
    has_only_bits &= word || number == 0 || number == 1 || is_not(value);
  }
  is_score_ = is(scores);
  if (is(sure_negation) || (is(likely_negation) && has_only_bits)) {
    use_ = Use::negation;
  } else if (is(sure_marks) ||
             ((is({mark_headings}) || (is_weight && has_word)) && are_marks(sample))) {
    use_ = Use::mark;
    // Nothing has shown yet that this is a column of marks.
    is_lenient_ |= !needs_mark_;
  } else if (is_weight) {
    use_ = Use::weight;
    needs_mark_ = has_zero && has_only_bits;
  } else if (is(qualifiers) || !has_heading_) {
    use_ = Use::qualifier;
  }
}

std::string_view VerdictField::use_name() const {
  constexpr std::array names{"", "weight", "mark", "negation", "qualifier"};
  return names.at(static_cast<std::size_t>(use_));
}

void VerdictField::read_mark_into(std::string_view value, RowVerdict& verdict) const {
  if (is_lenient_ && !is_mark_or_none(value)) return;
  if (const std::optional<double> mark = read_mark(value, numbers_)) {
    verdict.mark = std::min(mark.value(), verdict.mark.value_or(mark.value()));
  } else {
    verdict.lacks_mark |= needs_mark_;
  }
}

bool VerdictField::negates(std::string_view value) const {
  if (use_ == Use::negation) return is_not(value) || read_mark(value, numbers_) > 0;
  // Without a heading, only the spelling of GO's and HPO's annotations counts.
  return has_heading_ ? lists_not(value, is_not)
                      : lists_not(value, [](std::string_view word) { return word == "NOT"; });
}

void VerdictField::read(std::string_view value, RowVerdict& verdict) const {
  if (use_ == Use::mark) return read_mark_into(value, verdict);
  if (use_ == Use::negation || use_ == Use::qualifier) {
    verdict.is_negated |= !value.empty() && negates(value);
  } else if (use_ == Use::weight) {
    const bool has_digit_first =
        !value.empty() && std::isdigit(static_cast<unsigned char>(value.front())) != 0;
    if (!has_digit_first &&
        (value.empty() || truth_of_word(value) || (needs_mark_ && is_no_mark(value))))
      return read_mark_into(value, verdict);
    verdict.weight = numbers_.parse(value);
    verdict.is_score = is_score_;
  }
}

TableVerdict::TableVerdict(Table& table, const Head& head, std::size_t weight_role, bool is_lenient,
                           std::size_t first) {
  const std::vector<std::vector<std::string>> columns = table.first_columns(head);
  const std::size_t weights = table.position(weight_role);
  const std::vector<std::string>& header = table.header();
  const std::size_t width =
      std::max({columns.size(), header.size(), weights == Table::absent ? 0 : weights + 1});
  for (std::size_t j = first; j < width; ++j) {
    if (j != weights && table.reads(j)) continue;
    const std::string_view heading = j < header.size() ? std::string_view(header[j]) : "";
    const auto sample = j < columns.size() ? std::span(columns[j]) : std::span<const std::string>();
    // A `label` beside a relation may be just words about the edge. Two words may be a yes and a
    // no.
    const bool is_words = j == weights && lower_ascii(heading) == "label" && !are_marks(sample) &&
                          std::ranges::none_of(sample, NumberStyle::looks_numeric) &&
                          std::set(sample.begin(), sample.end()).size() != 2;
    const VerdictField field(heading, sample, j == weights && !is_words, is_lenient);
    if (j == weights && field.use() != VerdictField::Use::weight)
      table.place(weight_role, Table::absent);
    if (field.use() == VerdictField::Use::none) continue;
    columns_.emplace_back(j, field);
    const bool is_only_watched = heading.empty() && field.use() == VerdictField::Use::qualifier;
    if (!table.reads(j) && !is_only_watched) table.add_role({field.use_name(), false}, j);
  }
}

RowVerdict TableVerdict::read(const Table& table) const {
  RowVerdict verdict;
  for (const auto& [position, field] : columns_) field.read(table.field_at(position), verdict);
  return verdict;
}

}  // namespace blendspace::input
