#include "ingest/names.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "core/strings.hpp"
#include "ingest/source_reader.hpp"
#include "input/pipes.hpp"
#include "parallel/join.hpp"
#include "text/labels.hpp"

namespace blendspace::ingest {
namespace {

/// A candidate is one of these, the name, a tab and the language.
enum Preference : char { home = '0', home_region, all_languages, untagged, foreign };

constexpr std::size_t kept_candidates = 3;
constexpr char cut_mark = '\x01';

/// `sorted` may have repeats, and a cut candidate directly after the same one uncut.
void add_best(std::string_view id, Values sorted, StringPairs& best) {
  std::size_t kept = 0;
  for (auto next = sorted.begin(); next != sorted.end();) {
    const std::string_view candidate = without_cut_mark(*next);
    bool cut = false;
    for (; next != sorted.end() && without_cut_mark(*next) == candidate; ++next)
      cut |= is_cut(*next);
    cut |= ++kept == kept_candidates && next != sorted.end();
    best.push_back(id, cut ? std::string(candidate) + cut_mark : std::string(candidate));
    if (cut) return;
  }
}

/// What the ids that share a name are told apart by: their last parts, unless these repeat too.
std::string shared_by(Values ids) {
  const std::set<std::string_view> distinct(ids.begin(), ids.end());
  std::set<std::string_view> last_parts;
  for (const std::string_view id : distinct) last_parts.insert(text::short_relation(id));
  return distinct.size() == 1                   ? ""
         : last_parts.size() == distinct.size() ? "last part"
                                                : "whole id";
}

void add_listed_names(parallel::Comm comm, const recipe::Reading& reading, Records& records) {
  std::error_code ignored;
  if (!comm.any(std::filesystem::is_regular_file(reading.names, ignored) ||
                input::is_pipe(reading.names) || recipe::is_frame(reading.names)))
    return;
  const Records pairs = read_pairs(comm, reading.names, reading.max_bad_lines);
  if (pairs.account.used == 0) fail("{} has no pairs; check the path", reading.names);
  pairs.for_each([&](const Record& pair) {
    // A name that the user has listed ranks with those of the home language.
    records.names.push_back(
        qualified_spelling(pairs.labels[pair.start], "", reading),
        fmt::format("{}{}\t", char{home}, spelling_of(pairs.labels[pair.end], reading)));
  });
}

}  // namespace

void rename_keys(parallel::Comm comm, const StringTable& ids, const StringTable& labels,
                 StringTable& keys) {
  if (!comm.any(!keys.empty())) return;
  const StringTable found = parallel::first_values(comm, {ids, labels}, keys);
  StringTable renamed;
  for (std::size_t i = 0; i < keys.size(); ++i)
    renamed.push_back(found[i].empty() ? keys[i] : found[i]);
  keys = std::move(renamed);
}

std::string name_candidate(std::string_view name, std::string_view language,
                           const recipe::Reading& reading) {
  const std::string tag = lower_ascii(language);
  const std::string own = lower_ascii(reading.languages.empty() ? "en" : reading.languages.front());
  const char preference = tag == own                   ? home
                          : tag.starts_with(own + "-") ? home_region
                          : tag == "mul"               ? all_languages
                          : tag.empty()                ? untagged
                                                       : foreign;
  return fmt::format("{}{}\t{}", preference, name, text::clean_label(tag));
}

std::string_view name_in(std::string_view candidate) { return text_of(candidate.substr(1)); }

bool is_cut(std::string_view candidate) { return candidate.ends_with(cut_mark); }

std::string_view without_cut_mark(std::string_view candidate) {
  return candidate.substr(0, candidate.size() - (is_cut(candidate) ? 1 : 0));
}

void keep_best_names(StringPairs& names) {
  std::vector<std::size_t> order(names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](std::size_t i) { return std::pair(names.keys[i], names.values[i]); });
  StringPairs best;
  std::vector<std::string_view> candidates;
  for (std::size_t at = 0; at < order.size(); ++at) {
    candidates.push_back(names.values[order[at]]);
    if (at + 1 < order.size() && names.keys[order[at + 1]] == names.keys[order[at]]) continue;
    add_best(names.keys[order[at]], candidates, best);
    candidates.clear();
  }
  names = std::move(best);
}

void keep_best_names(parallel::Comm comm, StringPairs& names) {
  StringPairs best;
  parallel::for_each_key(comm, names,
                         [&](std::string_view id, Values sorted) { add_best(id, sorted, best); });
  names = std::move(best);
}

void follow_label_nodes(parallel::Comm comm, Records& records, const recipe::Reading& reading) {
  const StringPairs nodes = std::exchange(records.label_nodes, {});
  const StringTable forms =
      parallel::first_values(comm, std::exchange(records.literal_forms, {}), nodes.values);
  // A node that has no literal form is itself the name, as a bare word in KGTK is.
  for (std::size_t i = 0; i < nodes.size(); ++i)
    records.names.push_back(nodes.keys[i],
                            forms[i].empty() ? name_candidate(text_of(nodes.values[i]), "", reading)
                                             : std::string(forms[i]));
}

void gather_names(parallel::Comm comm, const recipe::Reading& reading, Records& records) {
  if (reading.names.empty()) return;
  follow_label_nodes(comm, records, reading);
  add_listed_names(comm, reading, records);
}

void assert_once(parallel::Comm comm, const StringPairs& pairs, std::string_view relation,
                 Records& records) {
  const auto number = static_cast<LocalIndex>(records.relations.size());
  records.relations.push_back(relation);
  parallel::for_each_key(comm, pairs, [&](std::string_view key, Values values) {
    const LocalIndex start = records.add_label(key);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i == 0 || values[i] != values[i - 1])
        records.add({start, number, records.add_label(values[i]), 1});
    }
  });
}

bool apply_names(parallel::Comm comm, Records& records) {
  // A concept that is only described has a name too.
  records.labels.append(records.descriptions.keys);
  const StringTable ids = std::exchange(records.labels, {});
  const StringTable chosen = parallel::join_by_key(
      comm, std::exchange(records.names, {}), ids, [](std::string_view /*id*/, Values candidates) {
        return std::string(name_in(candidates.front()));
      });
  StringPairs holders;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!chosen[i].empty()) holders.push_back(chosen[i], ids[i]);
  }
  const StringTable told_apart_by = parallel::join_by_key(
      comm, holders, chosen,
      [](std::string_view /*name*/, Values of_name) { return shared_by(of_name); });

  const StringTable written = parallel::first_values(comm, std::exchange(records.ids, {}), ids);
  StringPairs namesakes;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (chosen[i].empty()) {
      records.labels.push_back(ids[i]);
      if (!text::Iri(written[i]).name.empty()) records.ids.push_back(ids[i], written[i]);
      continue;
    }
    const std::string_view brief = text::short_relation(ids[i]);
    const bool is_shared = !told_apart_by[i].empty();
    records.labels.push_back(
        is_shared
            ? fmt::format("{} ({})", chosen[i], told_apart_by[i] == "last part" ? brief : ids[i])
            : std::string(chosen[i]));
    records.ids.push_back(records.labels[i], written[i].empty() ? ids[i] : written[i]);
    records.aliases.push_back(ids[i], records.labels[i]);
    if (brief != ids[i]) records.aliases.push_back(brief, records.labels[i]);
    if (is_shared) namesakes.push_back(records.labels[i], chosen[i]);
  }
  for (const auto table : detail_tables)
    rename_keys(comm, ids, records.labels, (records.*table).keys);
  if (records.content == model::Content::assertions)
    assert_once(comm, namesakes, "HasName", records);
  return comm.any(holders.size() > 0);
}

}  // namespace blendspace::ingest
