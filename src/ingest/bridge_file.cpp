#include <array>
#include <filesystem>

#include "core/log.hpp"
#include "ingest/ingest.hpp"
#include "ingest/names.hpp"
#include "ingest/same.hpp"
#include "ingest/source_reader.hpp"
#include "input/format.hpp"
#include "parallel/join.hpp"
#include "text/fields.hpp"

namespace blendspace::ingest {
namespace {

/// A bridge's labels as one of its sources spells them.
struct SpeltSide {
  /// Collective.
  SpeltSide(parallel::Comm comm, const StringTable& written, BridgeSide side,
            const Prefixes& prefixes) {
    StringTable candidates;
    std::vector<std::size_t> starts{0};
    for (std::size_t i = 0; i < written.size(); ++i) {
      for (const std::string& reading : readings_of(written[i], prefixes)) {
        // A label meets a concept that shows its qualifier, if there is one.
        const std::string label = qualified_spelling(reading, "", side.reading);
        if (is_qualified(label)) candidates.push_back(with_qualifier_shown(label));
        candidates.push_back(text_of(label));
      }
      starts.push_back(candidates.size());
    }
    const std::vector<bool> is_label = parallel::are_among(comm, side.records.labels, candidates);
    // An id that has been given a name.
    const StringTable named = comm.any(side.records.aliases.size() > 0)
                                  ? parallel::first_values(comm, side.records.aliases, candidates)
                                  : StringTable();
    for (std::size_t i = 0; i < written.size(); ++i) {
      std::string_view found;
      for (std::size_t c = starts[i]; c < starts[i + 1] && found.empty(); ++c)
        found = is_label[c] ? candidates[c] : c < named.size() ? named[c] : "";
      is_there.push_back(!found.empty());
      labels.push_back(found.empty() ? spelling_of(written[i], side.reading) : std::string(found));
    }
  }

  StringTable labels;
  std::vector<bool> is_there;
};

}  // namespace

std::array<std::string, 2> readings_of(std::string_view written, const Prefixes& prefixes) {
  const std::string own(written);
  if (text::is_bracketed_iri(written)) return {own, text::unminted(own.substr(1, own.size() - 2))};
  const std::size_t colon = written.find(':');
  const auto prefix = prefixes.find(written.substr(0, colon));
  if (colon != std::string_view::npos && prefix != prefixes.end())
    return {own, text::unminted(prefix->second + own.substr(colon + 1))};
  return {own, '"' + own + '"'};
}

Prefixes prefixes_of(parallel::Comm comm, const model::ReadAccount& account) {
  Prefixes prefixes;
  comm.agree([&] {
    if (!account.shards.empty()) prefixes = input::curie_map(input::Head(account.shards[0].path));
  });
  return prefixes;
}

Records read_bridge(parallel::Comm comm, const std::string& path, BridgeSide from, BridgeSide to) {
  namespace kind = input::link_kind;
  const Records rows = read_pairs(comm, path, from.reading.max_bad_lines, "links");
  const Prefixes prefixes = prefixes_of(comm, rows.account);
  const SpeltSide left(comm, rows.labels, from, prefixes);
  const SpeltSide right(comm, rows.labels, to, prefixes);

  bool has_marks = false;
  bool has_non_matches = false;
  rows.for_each([&](const Record& row) {
    const bool is_marked = rows.relations[row.relation] == kind::marked;
    has_marks |= is_marked;
    has_non_matches |= is_marked && row.weight < 0;
  });
  has_marks = comm.any(has_marks);
  has_non_matches = comm.any(has_non_matches);

  Records links{.content = model::Content::cells, .labels = left.labels, .account = rows.account};
  links.labels.append(right.labels);
  Index unmarked = 0;
  rows.for_each([&](Record row) {
    const std::string_view its_kind = rows.relations[row.relation];
    const auto joins = [&](LocalIndex a, LocalIndex b) {
      return left.is_there[a] && right.is_there[b];
    };
    // Pairs to which `align`'s weighted ones were appended are links all the same.
    if ((its_kind == kind::blank && has_marks) || (its_kind == kind::bare && has_non_matches)) {
      ++unmarked;
      return;
    }
    if (its_kind == kind::commented && !joins(row.start, row.end)) return;
    if (its_kind == kind::stated && !joins(row.start, row.end) && joins(row.end, row.start))
      std::swap(row.start, row.end);
    links.add({row.start, 0, static_cast<LocalIndex>(row.end + left.labels.size()), row.weight});
  });
  unmarked = comm.sum(unmarked);
  if (unmarked > 0)
    log::warn(fmt::format("{}: left out {} no mark, since other rows have one",
                          std::filesystem::path(path).filename().string(),
                          counted(unmarked, "row that has", "rows that have")));
  if (rows.account.used == 0 && rows.account.filtered > 0)
    fail(
        "no row of {} says that two things are the same; a bridge needs pairs that are marked as "
        "matches, or owl:sameAs, owl:equivalentClass or skos:exactMatch",
        path);
  return links;
}

}  // namespace blendspace::ingest
