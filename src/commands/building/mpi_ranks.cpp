
#include "commands/ranks.hpp"
#include "parallel/runtime.hpp"

namespace blendspace::commands {
namespace {

class MpiRanks : public Ranks {
 public:
  /// Starts and ends MPI, unless it runs already.
  explicit MpiRanks(std::optional<int> communicator)
      : group_(communicator ? MPI_Comm_f2c(*communicator) : MPI_COMM_WORLD) {}

  int communicator() const override { return MPI_Comm_c2f(group_.comm().get()); }

  int rank() const override { return group_.comm().rank(); }
  int size() const override { return group_.comm().size(); }
  void agree(const std::function<void()>& step) const override { group_.comm().agree(step); }
  std::string broadcast(const std::string& text) const override {
    return group_.comm().broadcast(text);
  }
  std::vector<std::string> all_gather(const std::vector<std::string>& mine) const override {
    return group_.comm().all_gather(mine);
  }
  std::int64_t sum(std::int64_t mine) const override { return group_.comm().sum(mine); }
  std::int64_t min(std::int64_t mine) const override { return group_.comm().min(mine); }

  void fail_together(int exit_code, const std::function<void()>& report) const override {
    const bool alone = !group_.all_failed();
    if (alone || rank() == 0) report();
    if (!alone && parallel::is_unsound()) group_.comm().barrier();
    if (alone || parallel::is_unsound()) group_.abort(exit_code);
  }

 private:
  parallel::Runtime runtime_;
  parallel::RankGroup group_;
};

}  // namespace

std::unique_ptr<Ranks> start_ranks() { return std::make_unique<MpiRanks>(std::nullopt); }

std::unique_ptr<Ranks> borrow_ranks(std::optional<int> communicator) {
  claim_blas_buffer();
  parallel::run_until_exit();
  if (communicator && MPI_Comm_f2c(*communicator) == MPI_COMM_NULL)
    fail<UsageError>(
        "the communicator is MPI_COMM_NULL; call this only on the ranks that take part");
  return std::make_unique<MpiRanks>(communicator);
}

}  // namespace blendspace::commands
