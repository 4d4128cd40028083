// A copyable function object for the cases' lambdas.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

namespace conformance {

template <class Signature>
class Callback;

// Without optimisation, std::function makes twenty functions of each lambda, which would be half of all that the
// compiler builds and QEMU translates for a case. This makes two, and takes only lambdas that own nothing.
template <class Result, class... Arguments>
class Callback<Result(Arguments...)> {
 public:
  Callback() = default;

  template <class Function>
  Callback(Function function) : call_(call<Function>) {  // NOLINT(google-explicit-constructor)
    static_assert(std::is_trivially_copy_constructible_v<Function> && std::is_trivially_destructible_v<Function> &&
                      sizeof(Function) <= sizeof(captures_),
                  "capture it by reference");
    new (captures_) Function(function);
  }

  explicit operator bool() const { return call_ != nullptr; }
  Result operator()(Arguments... arguments) const { return call_(captures_, arguments...); }

 private:
  template <class Function>
  static Result call(const void* function, Arguments... arguments) {
    return static_cast<Result>((*static_cast<const Function*>(function))(arguments...));
  }

  Result (*call_)(const void*, Arguments...) = nullptr;
  alignas(std::max_align_t) std::byte captures_[96]{};
};

}  // namespace conformance
