#include "learning/details/details.hpp"

#include "model/schema.hpp"

namespace blendspace::learning {

PairCursor::PairCursor(const model::File& file, const std::string& group) {
  const model::schema::Pairs paths(group);
  if (!file.has(group)) return;
  keys_.emplace(file, paths.keys);
  values_.emplace(file, paths.labels);
}

std::vector<std::string_view> PairCursor::values_of(std::string_view label) {
  std::vector<std::string_view> found;
  if (!keys_ || !values_) return found;
  const model::Strings& keys = *keys_;
  const model::Strings& values = *values_;
  if (next_ < 0) next_ = keys.lower_bound(label);
  for (; next_ < keys.size() && keys[next_] <= label; ++next_) {
    if (keys[next_] == label) found.push_back(values[next_]);
  }
  return found;
}

DetailIndex::DetailIndex(const Base& base) {
  const model::Description& description = base.session.model.description;
  const bool has_text = description.figure("descriptions") > 0 || base.recipe.has_names();
  const bool has_attributes = description.figure("attributes") > 0;
  if (!has_text && !has_attributes) return;
  index_file_ = std::make_unique<store::Scratch>(base.comm, base.recipe.output,
                                                 [&](parallel::ArraySink& sink) {
                                                   if (has_text) write_text_index(sink, base);
                                                   if (has_attributes)
                                                     write_attribute_index(sink, base);
                                                 });
  open(base.comm, nullptr);
}

void DetailIndex::open(parallel::Comm comm, const model::File* mined) {
  comm.agree([&] {
    const model::File& index = index_file_->reader().file();
    if (index.has(model::schema::learned::terms)) texts_.emplace(index, mined);
    if (index.has(model::schema::learned::attribute_names)) attributes_.emplace(index, mined);
  });
}

void DetailIndex::mine(const Mining& mining) {
  const Base& base = mining.base;
  mined_file_ = std::make_unique<store::Scratch>(base.comm, base.recipe.output,
                                                 [&](parallel::ArraySink& sink) {
                                                   if (texts_)
                                                     mine_text_analogues(sink, mining, *texts_);
                                                   if (attributes_)
                                                     mine_comparisons(sink, mining, *attributes_);
                                                 });
  open(base.comm, &mined_file_->reader().file());
}

void DetailIndex::save(parallel::ArraySink& sink) const {
  if (is_empty()) return;
  for (const store::Scratch* part : {index_file_.get(), mined_file_.get()})
    copy_datasets(part->reader(), sink, [](const std::string& /*path*/) { return true; });
}

}  // namespace blendspace::learning
