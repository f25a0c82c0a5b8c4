#include "curation/resumable.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "pipeline/identity.hpp"

namespace blendspace::curation {

Resumable::Resumable(parallel::Comm comm, const query::Session& session,
                     const Checkpointing& wanted, const std::string& options) {
  if (!(wanted.every >= 0))
    fail<UsageError>("--checkpoint-every is a number of seconds, from 0 up");
  if (wanted.folder.empty()) return;
  folder_.emplace(comm, wanted.folder, wanted.every, session.model.file.path());
  pipeline::claim_for(*folder_, session.model.file, options);
  if (saved() != nullptr) log::note("resuming from the checkpoint in " + wanted.folder);
}

std::string filter_identity(const query::Session& session) {
  if (!session.among) return "";
  std::uint64_t sum = 0;
  for (const Concept member : session.among->members()) sum = mix(sum, member);
  return fmt::format("what --among, --type and --prefix allow: {}\n", sum);
}

}  // namespace blendspace::curation
