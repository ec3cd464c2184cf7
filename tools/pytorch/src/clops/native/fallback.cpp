// The last resort for an operator: PyTorch's CPU kernel, on copies.
#include "backend.h"

namespace clops {
namespace {

std::atomic<bool> is_fallback_refused;

void run_missing_operator(const c10::OperatorHandle &op, c10::Stack *stack) {
  run_on_cpu(op, stack, "libclops lacks it");
}

} // namespace

void set_strict(bool strict) {
  is_fallback_refused = strict;
}

bool is_strict() {
  return is_fallback_refused;
}

void report_fallback(const std::string &name, const std::string &reason) {
  TORCH_CHECK_NOT_IMPLEMENTED(!is_strict(), "clops: ", name,
                              " would run on the CPU, which strict mode forbids: ", reason);
  static std::mutex mutex;
  static std::set<std::string> reported;
  std::unique_lock lock(mutex);
  bool is_new = reported.insert(name).second;
  lock.unlock();
  if (!is_new)
    return;
  TORCH_WARN("clops: ", name, " runs on the CPU: ", reason);
}

void run_on_cpu(const c10::OperatorHandle &op, c10::Stack *stack, const std::string &reason) {
  const c10::OperatorName &parts = op.operator_name();
  std::string name = parts.name;
  name.replace(name.find("::"), 2, ".");
  report_fallback(name + "." + (parts.overload_name.empty() ? "default" : parts.overload_name),
                  reason);

  // A random operator draws on a CPU generator that the device's generator seeds.
  const auto &parameters = op.schema().arguments();
  c10::IValue *arguments = &*(stack->end() - static_cast<ptrdiff_t>(parameters.size()));
  for (size_t i = 0; i < parameters.size(); i++)
    if (parameters[i].name() == "generator") {
      auto given = arguments[i].toOptional<at::Generator>();
      arguments[i] = at::detail::createCPUGenerator(draw_seed(given, -1));
    }
  at::native::cpu_fallback(op, stack, /*error_on_views=*/true);
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<run_missing_operator>());
}

} // namespace clops
