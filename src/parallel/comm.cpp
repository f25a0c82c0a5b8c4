#include "parallel/comm.hpp"

#include <algorithm>
#include <climits>
#include <new>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blendspace::parallel {
namespace {

[[noreturn]] void throw_with_code(int code, const std::string& message) {
  if (code == UsageError::code) throw UsageError(message);
  if (code == NotConverged::code) throw NotConverged(message);
  if (code == Interrupted::code) throw Interrupted(message);
  throw InputError(message);
}

}  // namespace

Traffic& traffic() {
  static Traffic counted;
  return counted;
}

Comm::Comm(MPI_Comm raw) : raw_(raw) {
  MPI_Comm_rank(raw, &rank_);
  MPI_Comm_size(raw, &size_);
}

std::vector<Index> Comm::sums_before(const std::vector<Index>& mine) const {
  std::vector<Index> before(mine.size(), 0);
  MPI_Exscan(mine.data(), before.data(), static_cast<int>(mine.size()), MPI_INT64_T, MPI_SUM, raw_);
  // MPI leaves the first rank's undefined.
  if (is_root()) before.assign(mine.size(), 0);
  return before;
}

void Comm::reduce_bytes(void* values, std::size_t count, std::size_t size, MPI_Datatype type,
                        MPI_Op op) const {
  if (size_ == 1) return;
  constexpr std::size_t piece = std::size_t{1} << 24;
  for (std::size_t first = 0; first < count; first += piece) {
    MPI_Allreduce(MPI_IN_PLACE, static_cast<std::byte*>(values) + first * size,
                  static_cast<int>(std::min(piece, count - first)), type, op, raw_);
    ++traffic().reductions;
  }
  traffic().bytes += static_cast<Index>(count * size);
}

std::string Comm::broadcast(std::string text, int root) const {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, root, raw_);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, root, raw_);
  return text;
}

std::vector<std::byte> Comm::all_gather_bytes(std::span<const std::byte> mine) const {
  if (sum(std::ssize(mine)) > INT_MAX) {
    fail("a table that every rank holds has passed 2 GB; use fewer relations, shards or ranks");
  }
  const int length = static_cast<int>(mine.size());
  std::vector<int> lengths(size_);
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, raw_);
  std::vector<int> starts(size_ + 1, 0);
  for (int r = 0; r < size_; ++r) starts[r + 1] = starts[r] + lengths[r];
  std::vector<std::byte> all(starts.back());
  MPI_Allgatherv(mine.data(), length, MPI_BYTE, all.data(), lengths.data(), starts.data(), MPI_BYTE,
                 raw_);
  traffic().bytes += Index{length} * (size_ - 1);
  return all;
}

std::vector<std::string> Comm::all_gather(const std::vector<std::string>& mine) const {
  std::vector<char> bytes;
  std::vector<std::size_t> lengths;
  for (const std::string& text : mine) {
    bytes.insert(bytes.end(), text.begin(), text.end());
    lengths.push_back(text.size());
  }
  bytes = all_gather(bytes);
  std::vector<std::string> all;
  const char* next = bytes.data();
  for (const std::size_t length : all_gather(lengths)) {
    all.emplace_back(next, length);
    next += length;
  }
  return all;
}

void Comm::agree(const std::function<void()>& step) const {
  check_in();
  int code = 0;
  std::string message;
  try {
    step();
  } catch (const Error& error) {
    code = error.exit_code();
    message = error.what();
  } catch (const std::bad_alloc&) {
    code = InputError::code;
    message = fmt::format("rank {} ran out of memory; give the job more memory or ranks", rank_);
  }
  const int first = min(code != 0 ? rank_ : size_);
  if (first == size_) return;
  MPI_Bcast(&code, 1, MPI_INT, first, raw_);
  throw_with_code(code, broadcast(message, first));
}

}  // namespace blendspace::parallel
