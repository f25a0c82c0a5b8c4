#include "store/scratch.hpp"

#include <vector>

#include "parallel/partition.hpp"
#include "store/writer.hpp"

namespace blendspace::store {

ScratchName::ScratchName(parallel::Comm comm, const std::string& beside) {
  comm.agree([&] {
    if (comm.is_root()) pending_.emplace(beside);
  });
  path_ = comm.broadcast(pending_ ? pending_->path().string() : "");
}

Scratch::Scratch(parallel::Comm comm, const std::string& beside,
                 const parallel::Checkpoints::Save& save)
    : name_(comm, beside) {
  Writer writer(comm, name_.path());
  save(writer);
  writer.commit();
  comm.agree([&] { reader_.emplace(name_.path()); });
}

void copy_datasets(const Reader& from, parallel::ArraySink& to,
                   const std::function<bool(const std::string&)>& wanted) {
  std::vector<const model::Dataset*> datasets;
  to.comm().agree([&] { datasets = from.file().list(); });
  for (const model::Dataset* each : datasets) {
    const model::Dataset& dataset = *each;
    if (!wanted(dataset.path)) continue;
    const auto share = parallel::Partition::even(to.comm(), dataset.rows);
    to.stream(dataset.path, dataset.element, share.size(),
              dataset.is_flat ? parallel::ArraySink::flat : dataset.width,
              [&](Index first, Index count, void* out) {
                dataset.read(dataset.element, share.begin() + first, count, out);
              });
  }
}

}  // namespace blendspace::store
