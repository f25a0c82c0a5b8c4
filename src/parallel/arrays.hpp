#pragma once

#include <cstring>
#include <functional>
#include <string>

#include "core/element.hpp"
#include "core/string_table.hpp"
#include "parallel/comm.hpp"

namespace blendspace::parallel {

/// Takes named arrays whose rows are spread over the ranks in rank order. A model file and a
/// checkpoint are both written through this. Every member is collective.
class ArraySink {
 public:
  /// Local. Fills `out` with `count` of this rank's rows from `first`; called in ascending order.
  using Producer = std::function<void(Index first, Index count, void* out)>;
  /// The width of a one-dimensional array.
  static constexpr Index flat = 0;

  explicit ArraySink(Comm comm) : comm_(comm) {}
  virtual ~ArraySink() = default;
  Comm comm() const { return comm_; }

  /// Asks for the rows a slab at a time, so that they need never be in memory together.
  virtual void stream(const std::string& path, Element element, Index local_rows, Index width,
                      const Producer& produce) = 0;

  template <class Range>
  void write(const std::string& path, const Range& local, Index width = flat) {
    using T = std::remove_cvref_t<decltype(*std::data(local))>;
    const Index stride = width == flat ? 1 : width;
    stream(path, element_of<T>(), std::ssize(local) / stride, width,
           [&](Index first, Index count, void* out) {
             std::memcpy(out, std::data(local) + first * stride, count * stride * sizeof(T));
           });
  }
  /// For a small array that the first rank holds whole.
  template <class Range>
  void write_once(const std::string& path, const Range& whole, Index width = flat) {
    write(path, std::span(std::data(whole), comm_.is_root() ? std::size(whole) : 0), width);
  }
  /// Joins each rank's offsets, which start at 0, into one array of count + 1.
  void write_offsets(const std::string& path, std::span<const std::uint64_t> local);
  /// As `path`/bytes and `path`/offsets.
  void write_strings(const std::string& path, const StringTable& local);

 private:
  Comm comm_;
};

/// Gives back what an ArraySink took, in any ranges, and so to any number of ranks. Every member is
/// local, and throws InputError if the array is missing or damaged.
class ArraySource {
 public:
  virtual ~ArraySource() = default;

  virtual bool has(const std::string& path) const = 0;
  virtual Index rows(const std::string& path) const = 0;
  /// 1 for a flat array.
  virtual Index width(const std::string& path) const = 0;
  virtual void read_into(const std::string& path, Element element, Index first, Index count,
                         void* out) const = 0;

  template <class T>
  Buffer<T> read(const std::string& path, Index first, Index count) const {
    Buffer<T> values(count * width(path));
    read_into(path, element_of<T>(), first, count, values.data());
    return values;
  }
  template <class T>
  Buffer<T> read(const std::string& path) const {
    return read<T>(path, 0, rows(path));
  }
  Index count_strings(const std::string& path) const { return rows(path + "/offsets") - 1; }
  StringTable read_strings(const std::string& path, Index first, Index count) const;
};

/// Puts all arrays into one group of another sink.
class GroupSink : public ArraySink {
 public:
  GroupSink(ArraySink& whole, std::string group)
      : ArraySink(whole.comm()), whole_(whole), group_(std::move(group)) {}

  void stream(const std::string& path, Element element, Index local_rows, Index width,
              const Producer& produce) override {
    whole_.stream(group_ + path, element, local_rows, width, produce);
  }

 private:
  ArraySink& whole_;
  std::string group_;
};

/// Gives one array to a sink of its own, and all others to another.
class DivertingSink : public ArraySink {
 public:
  DivertingSink(ArraySink& usual, std::string diverted_path, ArraySink& other)
      : ArraySink(usual.comm()),
        usual_(usual),
        other_(other),
        diverted_path_(std::move(diverted_path)) {}
  void stream(const std::string& path, Element element, Index local_rows, Index width,
              const Producer& produce) override {
    (path == diverted_path_ ? other_ : usual_).stream(path, element, local_rows, width, produce);
  }

 private:
  ArraySink& usual_;
  ArraySink& other_;
  std::string diverted_path_;
};

/// Gives back what a GroupSink took.
class GroupSource : public ArraySource {
 public:
  GroupSource(const ArraySource& whole, std::string group)
      : whole_(whole), group_(std::move(group)) {}

  bool has(const std::string& path) const override { return whole_.has(group_ + path); }
  Index rows(const std::string& path) const override { return whole_.rows(group_ + path); }
  Index width(const std::string& path) const override { return whole_.width(group_ + path); }
  void read_into(const std::string& path, Element element, Index first, Index count,
                 void* out) const override {
    whole_.read_into(group_ + path, element, first, count, out);
  }

 private:
  const ArraySource& whole_;
  std::string group_;
};

/// Where an iterative method keeps its state. This base keeps nothing. Every member is collective.
///
///     if (const ArraySource* saved = checkpoints.saved()) restore(*saved);
///     while (!done) { step(); checkpoints.offer(iteration, save_state); }
class Checkpoints {
 public:
  using Save = std::function<void(ArraySink&)>;
  virtual ~Checkpoints() = default;

  /// The last saved state, or null.
  virtual const ArraySource* saved() { return nullptr; }
  /// Cheap. Saves if the interval has passed or a signal has come.
  /// @throws Interrupted after a save that a signal asked for.
  virtual void offer(Index /*iteration*/, const Save& /*save*/) {}
  /// Saves now; a method calls this before it throws NotConverged.
  virtual void keep(Index /*iteration*/, const Save& /*save*/) {}
};

/// Where a long read keeps what it has so far. An `identity` is all that shapes the read.
class ReadingCheckpoints {
 public:
  virtual ~ReadingCheckpoints() = default;

  /// Collective. Null if there is none. It lasts until the next call.
  virtual const ArraySource* saved_reading(const std::string& identity) = 0;
  /// Collective.
  virtual void keep_reading(const std::string& identity, const Checkpoints::Save& save) = 0;

  /// Local.
  virtual double interval_seconds() const = 0;
  virtual bool is_asked_to_stop() const = 0;
  /// @throws Interrupted
  [[noreturn]] virtual void stop() const = 0;
};

}  // namespace blendspace::parallel
