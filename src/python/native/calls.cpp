#include "python/native/calls.hpp"

#include <pybind11/stl.h>

#include "core/log.hpp"
#include "core/printable.hpp"

namespace blendspace::python {
namespace {

/// Taking the interpreter's lock may mean a wait, so it is taken no oftener than a person would
/// notice.
constexpr double seconds_between_visits = 0.1;

class PythonListener : public Listener {
 public:
  explicit PythonListener(const py::object& watcher) : watcher_(watcher) {}

  void note(std::string_view message) override { notes_.push_back(printable(message)); }
  void progress(std::string_view task, double share) override {
    task_ = task;
    share_ = share;
  }
  void check_in() override {
    if (since_visit_.seconds() < seconds_between_visits) return;
    const py::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    tell();
    since_visit_ = {};
  }

  /// With the interpreter's lock.
  void tell() {
    for (const std::string& note : std::exchange(notes_, {}))
      watcher_.attr("note")(py::bytes(note));
    if (!task_.empty()) watcher_.attr("progress")(py::bytes(std::exchange(task_, {})), share_);
  }

 private:
  const py::object& watcher_;
  Stopwatch since_visit_;
  std::vector<std::string> notes_;
  std::string task_;
  double share_ = 0;
};

}  // namespace

void run_unlocked(const py::object& watcher, const std::function<void()>& work) {
  PythonListener listener(watcher);
  std::vector<std::string> warnings;
  std::exception_ptr failure;
  {
    const py::gil_scoped_release unlocked;
    const log::Capture capture(warnings);
    try {
      work();
    } catch (...) {
      // The warnings may explain it, so they are still given.
      failure = std::current_exception();
    }
  }
  listener.tell();
  for (const std::string& warning : warnings) watcher.attr("warn")(py::bytes(warning));
  if (failure) std::rethrow_exception(failure);
}

std::unique_lock<std::timed_mutex> lock_mpi() {
  static std::timed_mutex mutex;
  std::unique_lock lock(mutex, std::defer_lock);
  while (!lock.try_lock_for(std::chrono::duration<double>(seconds_between_visits))) check_in();
  return lock;
}

}  // namespace blendspace::python
