#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/pending_file.hpp"
#include "store/reader.hpp"

namespace blendspace::store {

/// Collective. A temporary name beside an output, the same on every rank. Its file is removed with
/// it, or by the next run if this one is killed.
class ScratchName {
 public:
  /// Without an output, or with one that is a stream, the file is in TMPDIR, or else the current
  /// folder, or else /tmp: the first that all ranks share and may write to. Only its owner can read
  /// it there.
  explicit ScratchName(parallel::Comm comm, const std::string& beside = {});
  const std::string& path() const { return path_; }

 private:
  void find_folder(parallel::Comm comm);
  void tell_others(parallel::Comm comm);

  std::vector<RemovedOnSignal> on_signal_;
  std::optional<PendingFile> pending_;
  std::string path_;
};

/// Collective. Arrays that all ranks write together, and that each may then read or map anywhere.
/// Ranks on one node share the mapped pages.
class Scratch {
 public:
  Scratch(parallel::Comm comm, const std::string& beside, const parallel::Checkpoints::Save& save);
  Scratch(parallel::Comm comm, const parallel::Checkpoints::Save& save) : Scratch(comm, {}, save) {}
  const Reader& reader() const { return reader_.value(); }

 private:
  ScratchName name_;
  std::optional<Reader> reader_;
};

/// Collective. Copies the datasets whose paths are `wanted`, each rank an even share of the rows.
void copy_datasets(const Reader& from, parallel::ArraySink& to,
                   const std::function<bool(const std::string&)>& wanted);

}  // namespace blendspace::store
