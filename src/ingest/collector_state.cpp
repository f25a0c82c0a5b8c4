#include "ingest/collector.hpp"

namespace blendspace::ingest {
namespace {

void write_pairs(parallel::ArraySink& sink, const std::string& path, const StringPairs& pairs) {
  write_part(sink, path + "/keys", pairs.keys);
  write_part(sink, path + "/values", pairs.values);
}

StringPairs saved_pairs(const parallel::PartSource& saved, const std::string& path) {
  return {saved.read_strings(path + "/keys"), saved.read_strings(path + "/values")};
}

/// Visits the counts in their stored order.
template <class T, class A, class Visit>
void for_each_count(T& tally, A& account, Visit visit) {
  for (auto& count : tally.filtered) visit(count);
  for (auto* count : {&tally.zero_weights, &tally.with_language, &account.used, &account.filtered})
    visit(*count);
}

/// A record's start, relation and end.
constexpr Index ids_per_record = 3;

void write_records(parallel::ArraySink& sink, const std::vector<Buffer<Record>>& pieces) {
  Index count = 0;
  for (const Buffer<Record>& piece : pieces) count += std::ssize(piece);
  const auto record = [&](std::size_t i) -> const Record& {
    return pieces[i / Records::piece_records][i % Records::piece_records];
  };
  sink.stream("/records/ids", Element::uint32, count, ids_per_record,
              [&](Index first, Index length, void* out) {
                auto* ids = static_cast<LocalIndex*>(out);
                for (Index i = first; i < first + length; ++i)
                  ids = std::ranges::copy(
                            std::array{record(i).start, record(i).relation, record(i).end}, ids)
                            .out;
              });
  sink.stream("/records/weights", Element::float64, count, parallel::ArraySink::flat,
              [&](Index first, Index length, void* out) {
                for (Index i = 0; i < length; ++i)
                  static_cast<double*>(out)[i] = record(first + i).weight;
              });
  write_part_size(sink, "/records/ids", count);
}

}  // namespace

void Collector::save(parallel::ArraySink& sink) {
  // A read whose word order is needed is not saved at all.
  if (!reading_.keep_text) sort_words(records_.texts.values);
  label_all_that_wait();
  write_part(sink, "/labels", labels_.strings());
  write_part(sink, "/relations", relations_.strings());
  write_records(sink, records_.pieces);
  for (const auto& [name, table] : pair_tables)
    write_pairs(sink, std::string("/") + name, records_.*table);
  write_part(sink, "/observations/labels", observations.labels);
  write_pairs(sink, "/observations/places", observations.places);
  std::vector<Index> counts;
  for_each_count(tally, records_.account, [&](Index count) { counts.push_back(count); });
  write_part(sink, "/counts", counts);
}

void Collector::restore(const parallel::PartSource& saved) {
  Buffer<LocalIndex> labels;
  const StringTable keys = saved.read_strings("/labels");
  for (std::size_t i = 0; i < keys.size(); ++i) labels.push_back(labels_.add(keys[i]).first);
  std::vector<LocalIndex> relations;
  const StringTable written = saved.read_strings("/relations");
  for (std::size_t r = 0; r < written.size(); ++r) {
    rule(written[r]);
    relations.push_back(last_relation_);
  }
  // Cells have no relation.
  if (relations.empty()) relations.push_back(0);

  const auto [begin, count] = saved.range("/records/ids");
  for (Index first = begin; first < begin + count; first += Records::piece_records) {
    const Index length = std::min<Index>(Records::piece_records, begin + count - first);
    const auto ids = saved.whole().read<LocalIndex>("/records/ids", first, length);
    const LocalIndex* id = ids.data();
    for (const double weight : saved.whole().read<double>("/records/weights", first, length)) {
      records_.add({labels.at(id[0]), relations.at(id[1]), labels.at(id[2]), weight});
      id += ids_per_record;
    }
  }
  for (const auto& [name, table] : pair_tables)
    (records_.*table).append(saved_pairs(saved, std::string("/") + name));
  for (const LocalIndex row : saved.read<LocalIndex>("/observations/labels"))
    observations.labels.push_back(labels.at(row));
  observations.places.append(saved_pairs(saved, "/observations/places"));
  const Buffer<Index> counts = saved.read<Index>("/counts");
  std::size_t next = 0;
  for_each_count(tally, records_.account, [&](Index& sum) { sum += counts.at(next++); });
}

}  // namespace blendspace::ingest
