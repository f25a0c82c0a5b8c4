#include "store/scratch.hpp"

#include <cstdlib>
#include <filesystem>
#include <vector>

#include "core/error.hpp"
#include "core/output_file.hpp"
#include "core/strings.hpp"
#include "parallel/partition.hpp"
#include "store/writer.hpp"

namespace blendspace::store {

ScratchName::ScratchName(parallel::Comm comm, const std::string& beside) {
  if (comm.any(beside.empty() || is_stream(beside))) {
    find_folder(comm);
    return;
  }
  comm.agree([&] {
    if (comm.is_root()) pending_.emplace(beside);
  });
  tell_others(comm);
}

void ScratchName::find_folder(parallel::Comm comm) {
  namespace fs = std::filesystem;
  const char* variable = std::getenv("TMPDIR");
  const std::string chosen = comm.broadcast(variable != nullptr ? variable : "");
  std::vector<std::string> folders{".", "/tmp"};
  if (!chosen.empty()) folders.insert(folders.begin(), chosen);
  std::error_code ignored;
  for (const std::string& folder : folders) {
    try {
      if (comm.is_root())
        fs::permissions(pending_.emplace(fs::path(folder) / "blendspace-scratch").path(),
                        fs::perms::owner_read | fs::perms::owner_write, ignored);
    } catch (const InputError&) {
      pending_.reset();
    }
    tell_others(comm);
    if (!comm.any(!fs::exists(path_, ignored))) return;
    pending_.reset();
  }
  fail("cannot write a temporary file in any of '{}'{}; point TMPDIR at a folder that {}",
       join(folders, "', '"), comm.size() > 1 ? " that all ranks see" : "",
       comm.size() > 1 ? "all ranks share" : "you may write to");
}

void ScratchName::tell_others(parallel::Comm comm) {
  path_ = comm.broadcast(pending_ ? pending_->path().string() : "");
  if (!path_.empty()) on_signal_ = remove_pending_on_signal(path_);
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
