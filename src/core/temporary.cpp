#include "core/temporary.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <string>

namespace blendspace {

/// A handler may walk the list at any moment, so entries are used again and never freed.
struct RemovedOnSignal::Entry {
  Entry* next = nullptr;
  std::string path;
  /// The process whose file it is, which a forked child is not; or 0 if the entry is free.
  std::atomic<pid_t> owner = 0;
};

namespace {

using Entry = RemovedOnSignal::Entry;

std::atomic<Entry*> first_entry = nullptr;
std::atomic<bool> is_ending = false;

void remove_and_end(int signal) {
  remove_temporaries();
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  // The first process of a container outlives that.
  constexpr int first_signal_code = 128;
  _exit(first_signal_code + signal);
}

void handle_fatal_signals() {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_and_end;
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, nullptr);
  }
}

Entry* enter(const std::filesystem::path& path) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  handle_fatal_signals();
  Entry* entry = first_entry;
  while (entry != nullptr && entry->owner != 0) entry = entry->next;
  // Another thread is in the handler, and would miss a file that is made now.
  while (is_ending) pause();
  if (entry == nullptr) first_entry = entry = new Entry{first_entry};
  entry->path = std::filesystem::absolute(path);
  entry->owner = getpid();
  return entry;
}

}  // namespace

RemovedOnSignal::RemovedOnSignal(const std::filesystem::path& path)
    : entry_(enter(path), [](Entry* entry) { entry->owner = 0; }) {}

void remove_temporaries() noexcept {
  is_ending = true;
  const pid_t self = getpid();
  // A folder goes in the pass after the one that empties it.
  for (bool has_removed = true; has_removed;) {
    has_removed = false;
    for (const Entry* entry = first_entry; entry != nullptr; entry = entry->next) {
      if (entry->owner == self)
        has_removed |= unlink(entry->path.c_str()) == 0 || rmdir(entry->path.c_str()) == 0;
    }
  }
}

}  // namespace blendspace
