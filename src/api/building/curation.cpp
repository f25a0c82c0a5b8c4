#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/building/ranks.hpp"
#include "blendspace/mpi.hpp"
#include "curation/align/align.hpp"
#include "curation/audit/audit.hpp"
#include "curation/complete.hpp"

namespace blendspace {
namespace {

template <class Work>
std::vector<std::string> on_model(MPI_Comm comm, const std::string& path, Work work) {
  return api::on_all_ranks(comm, [&](parallel::Comm ranks) {
    std::unique_ptr<query::Session> session;
    ranks.agree([&] { session = std::make_unique<query::Session>(path); });
    work(ranks, *session);
    return session->warnings;
  });
}

void check_confidence(const std::optional<double>& least) {
  if (least && !(*least >= 0 && *least <= 1))
    fail<UsageError>("--min-confidence must be from 0 to 1");
}

}  // namespace

std::vector<std::string> complete(MPI_Comm comm, const std::string& model, const CompleteJob& job,
                                  const std::function<void(const MissingAssertion&)>& take) {
  check_confidence(job.min_confidence);
  return on_model(comm, model, [&](parallel::Comm ranks, query::Session& session) {
    curation::complete(ranks, session, job, take);
  });
}

std::vector<std::string> audit(MPI_Comm comm, const std::string& model, const AuditJob& job,
                               const std::function<void(const DoubtfulAssertion&)>& take) {
  return on_model(comm, model, [&](parallel::Comm ranks, query::Session& session) {
    curation::audit(ranks, session, job, take);
  });
}

std::vector<std::string> align(MPI_Comm comm, const std::string& model, const AlignJob& job,
                               const std::function<void(const Correspondence&)>& take) {
  check_confidence(job.min_confidence);
  return on_model(comm, model, [&](parallel::Comm ranks, query::Session& session) {
    curation::align(ranks, session, job, take);
  });
}

}  // namespace blendspace
