#include "parallel/nonblocking.hpp"

#include <exception>

namespace blendspace::parallel {

void agree_promptly(Comm comm, const std::function<void(const std::function<bool()>&)>& step) {
  constexpr int alarm_tag = 2;
  std::exception_ptr failure;
  std::vector<MPI_Request> alarms;
  try {
    step([&] {
      int raised = 0;
      MPI_Iprobe(MPI_ANY_SOURCE, alarm_tag, comm.get(), &raised, MPI_STATUS_IGNORE);
      return raised != 0;
    });
  } catch (...) {
    failure = std::current_exception();
    alarms.resize(comm.size());
    for (int rank = 0; rank < comm.size(); ++rank)
      MPI_Isend(nullptr, 0, MPI_BYTE, rank, alarm_tag, comm.get(), &alarms[rank]);
  }
  for (int raised = comm.sum(failure ? 1 : 0); raised > 0; --raised)
    MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, alarm_tag, comm.get(), MPI_STATUS_IGNORE);
  MPI_Waitall(static_cast<int>(alarms.size()), alarms.data(), MPI_STATUSES_IGNORE);
  comm.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace blendspace::parallel
