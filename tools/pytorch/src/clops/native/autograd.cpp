// What autograd must be told for it to treat the device as it treats CUDA.
#include "backend.h"

namespace clops {
namespace {

// `Module.to` keeps a Parameter, and swaps its data, only between tensors for which this holds.
// Otherwise ties, hooks and optimisers are left with the old one. PyTorch knows only its own
// devices, so ours is passed off as the CPU.
bool can_swap_data(const at::Tensor &self, const at::Tensor &from) {
  const at::Tensor &other = is_on_device(self) ? from : self;
  auto is_dense = [](const at::Tensor &it) { return it.key_set().has(c10::DispatchKey::Dense); };
  return is_dense(self) && is_dense(from) &&
         (is_on_device(other) || other.unsafeGetTensorImpl()->has_compatible_shallow_copy_type(
                                     c10::DispatchKeySet(c10::DispatchKey::CPU)));
}

void register_swapping(torch::Library &library) {
  library.impl("_has_compatible_shallow_copy_type", can_swap_data);
}

// Names the engine's protected members.
struct OpenEngine : torch::autograd::Engine {
  using Engine::device_ready_queues_;
  using Engine::thread_pool_shared_;
};

bool has_autograd_started() {
  return torch::autograd::Engine::get_default_engine().*&OpenEngine::thread_pool_shared_ != nullptr;
}

} // namespace

// The first backward pass starts a thread for each device that PyTorch knows then, and no later
// pass adds any.
void start_missing_autograd_threads() {
  using torch::autograd::Engine;
  Engine &engine = Engine::get_default_engine();
  auto &queues = engine.*&OpenEngine::device_ready_queues_;
  for (int index = static_cast<int>(queues.size());
       has_autograd_started() && index < device_count(); index++) {
    queues.push_back(std::make_shared<torch::autograd::ReadyQueue>());
    std::thread(&Engine::thread_init, &engine, index, queues.back(), true).detach();
  }
}

// A device's thread frees the Python objects of a backward pass after that has returned, and aborts
// the process if the interpreter is closing by then. It is done once it has run another pass.
void await_autograd_thread(c10::DeviceIndex index) {
  if (!has_autograd_started())
    return;
  c10::InferenceMode records(false);
  at::Tensor nothing = at::empty({0}, at::Device(device_type, index));
  try {
    nothing.detach().requires_grad_().backward(nothing);
  } catch (const c10::Error &) { // A forked child has no such thread, and refuses the pass.
  }
}

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, library) {
  register_swapping(library);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  register_swapping(library); // Inference mode skips autograd.
}

} // namespace clops
