#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace blendspace {

/// Three ways for an immutable object to keep work for later. Any thread may call any member, and
/// none changes what the object answers.

/// A value that is made when it is first needed. If making it throws, the next caller tries again.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(Make make) const {
    if (const T* made = made_.load(std::memory_order_acquire)) return *made;
    const std::lock_guard lock(mutex_);
    if (!value_) {
      // Made in place, so that T need not be movable.
      value_.reset(new T(make()));
      made_.store(value_.get(), std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unique_ptr<T> value_;
  mutable std::atomic<const T*> made_ = nullptr;
};

/// Keeps the values that were used last, up to a bound on the sum of their `bytes()`. A value that
/// is dropped stays valid for those who hold it.
template <class Key, class Value>
class Cache {
 public:
  explicit Cache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// `make` runs outside the lock, so two threads may both make a value, and one of the two is
  /// kept.
  template <class Make>
  std::shared_ptr<const Value> get(const Key& key, Make make) const {
    if (std::shared_ptr<const Value> kept = find(key)) return kept;
    return keep(key, std::make_shared<const Value>(make()));
  }

 private:
  using Entry = std::pair<Key, std::shared_ptr<const Value>>;
  /// About what the list, the map and the shared pointer take for an entry.
  static constexpr std::size_t entry_bytes = 192 + sizeof(Value);

  std::shared_ptr<const Value> find(const Key& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) return nullptr;
    by_use_.splice(by_use_.begin(), by_use_, found->second);
    return found->second->second;
  }

  std::shared_ptr<const Value> keep(const Key& key, std::shared_ptr<const Value> value) const {
    const std::lock_guard lock(mutex_);
    if (places_.contains(key)) return value;
    by_use_.emplace_front(key, value);
    places_.emplace(key, by_use_.begin());
    bytes_ += entry_bytes + value->bytes();
    // A question may need two values at once, however large they are.
    while (bytes_ > most_bytes_ && by_use_.size() > 2) {
      bytes_ -= entry_bytes + by_use_.back().second->bytes();
      places_.erase(by_use_.back().first);
      by_use_.pop_back();
    }
    return value;
  }

  std::size_t most_bytes_;
  mutable std::mutex mutex_;
  /// The latest first.
  mutable std::list<Entry> by_use_;
  mutable std::map<Key, typename std::list<Entry>::iterator> places_;
  mutable std::size_t bytes_ = 0;
};

/// Tools that serve one thread at a time. There are never more than were once in use together.
template <class Tool>
class Pool {
 public:
  /// Returns `use(tool)`, with an idle tool or a new one from `make`.
  template <class Make, class Use>
  auto with(Make make, Use use) const {
    std::unique_ptr<Tool> tool = take();
    if (!tool) tool.reset(new Tool(make()));
    auto result = use(*tool);
    const std::lock_guard lock(mutex_);
    idle_.push_back(std::move(tool));
    return result;
  }

 private:
  std::unique_ptr<Tool> take() const {
    const std::lock_guard lock(mutex_);
    if (idle_.empty()) return nullptr;
    std::unique_ptr<Tool> tool = std::move(idle_.back());
    idle_.pop_back();
    return tool;
  }

  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Tool>> idle_;
};

}  // namespace blendspace
