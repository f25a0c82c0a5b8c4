#include "pipeline/row_index.hpp"

#include <optional>

#include "ann/inverted_file.hpp"
#include "core/log.hpp"
#include "indexing/indexing.hpp"
#include "model/schema.hpp"
#include "model/writing.hpp"
#include "query/space/closeness.hpp"
#include "store/scratch.hpp"
#include "store/writer.hpp"

namespace blendspace::pipeline {

bool write_row_index(parallel::ArraySink& sink, const query::Session& session) {
  const model::StoredModel& model = session.model;
  const Index rows = model.description.rows;
  // In the transposed layout, concepts are among the columns too.
  if (!ann::is_worth_indexing(rows, std::ssize(model.values)) || model.is_transposed() ||
      rows > most_concepts)
    return false;
  const bool ranks_best =
      closeness_named(model, session.neighbourhoods, "") == query::Closeness::best;
  query::Space::Reader reader(session.space);
  indexing::write_inverted_file(
      sink, model::schema::nearest_rows, parallel::Partition::even(sink.comm(), rows), model.rank(),
      model.recipe.seed, [&](Index row, std::span<float> indexed) {
        if (model.kind(row) != model::Kind::concept_label) return;
        const std::span<const float> vector = reader.vector(row);
        const double length = query::norm(vector);
        if (length == 0) return;
        const double scale = (ranks_best ? session.neighbourhoods.degree_weight(row) : 1) / length;
        for (std::size_t l = 0; l < vector.size(); ++l)
          indexed[l] = static_cast<float>(scale * vector[l]);
      });
  return true;
}

void with_index_if_wanted(parallel::Comm comm, const recipe::Recipe& recipe,
                          const std::function<void(const std::string&)>& write) {
  if (!recipe.index) return write("");
  const std::string& output = recipe.output;
  const store::ScratchName unindexed(comm, output);
  const std::string& model = unindexed.path();
  write(model);
  std::optional<query::Session> session;
  std::optional<store::Reader> reader;
  comm.agree([&] {
    session.emplace(model);
    reader.emplace(model);
  });
  store::Writer copy(comm, output);
  copy_datasets(reader.value(), copy, [](const std::string& /*path*/) { return true; });
  copy.attribute("format_version", model::format_version);
  for (const char* name : {"format", "method", "model_id", "version"})
    copy.attribute(name, reader.value().file().attribute(name));
  const bool is_indexed = write_row_index(copy, session.value());
  copy.commit();
  log::note(fmt::format("wrote {}, {}", output,
                        is_indexed ? "with an index of near vectors"
                                   : "without an index, so that `similar` scans it and is exact"));
}

}  // namespace blendspace::pipeline
