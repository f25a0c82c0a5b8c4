#include "parallel/board.hpp"

#include <exception>

namespace blendspace::parallel {

std::unique_ptr<Board> Board::open(Comm node) {
  MPI_Info apart = MPI_INFO_NULL;
  MPI_Info_create(&apart);
  // Each rank's pages may then lie in the memory of its own socket.
  MPI_Info_set(apart, "alloc_shared_noncontig", "true");
  MPI_Comm_set_errhandler(node.get(), MPI_ERRORS_RETURN);
  void* mine = nullptr;
  MPI_Win window = MPI_WIN_NULL;
  const int status = MPI_Win_allocate_shared(2 * page_bytes, 1, apart, node.get(),
                                             static_cast<void*>(&mine), &window);
  MPI_Comm_set_errhandler(node.get(), MPI_ERRORS_ARE_FATAL);
  MPI_Info_free(&apart);
  if (node.any(status != MPI_SUCCESS)) return nullptr;
  return std::unique_ptr<Board>(new Board(node, window));
}

Board::Board(Comm node, MPI_Win window) : node_(node), window_(window), pages_(node.size()) {
  for (int rank = 0; rank < node.size(); ++rank) {
    MPI_Aint size = 0;
    int unit = 0;
    MPI_Win_shared_query(window, rank, &size, &unit, static_cast<void*>(&pages_[rank]));
  }
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
}

Board::~Board() {
  MPI_Win_unlock_all(window_);
  // Freeing waits for the others, and this rank may be the only one that is unwinding.
  if (std::uncaught_exceptions() == 0) MPI_Win_free(&window_);
}

void Board::turn() {
  MPI_Win_sync(window_);
  node_.barrier();
  MPI_Win_sync(window_);
  writing_ = 1 - writing_;
}

}  // namespace blendspace::parallel
