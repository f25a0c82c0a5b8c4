#include "core/listener.hpp"

#include <exception>
#include <utility>

namespace blendspace {
namespace {

thread_local Listener* listening = nullptr;

}  // namespace

Listener::Listener() : outer_(std::exchange(listening, this)) {}
Listener::~Listener() { listening = outer_; }
Listener* Listener::current() { return listening; }

void check_in() {
  if (listening != nullptr && std::uncaught_exceptions() == 0) listening->check_in();
}

}  // namespace blendspace
