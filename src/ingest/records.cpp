#include "ingest/records.hpp"

namespace blendspace::ingest {
namespace {

/// Keeps the strings that the `fields` of some record point to, and renumbers these.
void keep_used(StringTable& strings, std::vector<Buffer<Record>>& pieces,
               std::initializer_list<LocalIndex Record::*> fields) {
  constexpr LocalIndex unused = ~LocalIndex{0};
  std::vector<LocalIndex> places(strings.size(), unused);
  StringTable kept;
  for (Buffer<Record>& piece : pieces) {
    for (Record& record : piece) {
      for (const auto field : fields) {
        LocalIndex& place = places[record.*field];
        if (place == unused) {
          place = static_cast<LocalIndex>(kept.size());
          kept.push_back(strings[record.*field]);
        }
        record.*field = place;
      }
    }
  }
  strings = std::move(kept);
}

}  // namespace

void append(Records& records, Records more) {
  const auto first_label = static_cast<LocalIndex>(records.labels.size());
  const auto first_relation = static_cast<LocalIndex>(records.relations.size());
  for (Buffer<Record>& piece : more.pieces) {
    for (Record& record : piece)
      record = {record.start + first_label, record.relation + first_relation,
                record.end + first_label, record.weight};
    records.pieces.push_back(std::move(piece));
  }
  records.labels.append(more.labels);
  records.relations.append(more.relations);
  for (const auto& [name, table] : pair_tables) (records.*table).append(more.*table);

  model::ReadAccount& account = records.account;
  account.shards.insert(account.shards.end(), more.account.shards.begin(),
                        more.account.shards.end());
  for (auto count : {&model::ReadAccount::lines, &model::ReadAccount::used,
                     &model::ReadAccount::filtered, &model::ReadAccount::refused})
    account.*count += more.account.*count;
  account.numbered |= more.account.numbered;
}

void drop_unused(Records& records) {
  keep_used(records.labels, records.pieces, {&Record::start, &Record::end});
  if (records.content == model::Content::assertions)
    keep_used(records.relations, records.pieces, {&Record::relation});
}

}  // namespace blendspace::ingest
