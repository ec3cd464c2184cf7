// Devices and their contexts, and how PyTorch selects and waits for them.
#include "streams.h"

namespace clops {
namespace {

thread_local c10::DeviceIndex selected = 0;
// Never released: tensors may outlive any destructor.
std::array<std::atomic<clops_context *>, most_devices> contexts;
bool is_forked = false;

// Device 0 is the library's default, so that "clops:0" is the best GPU. The rest keep their order.
size_t library_index(int64_t index) {
  size_t place = static_cast<unsigned char>(checked_index(index)), best = 0;
  check(clops_device_find(nullptr, &best));
  return place == 0 ? best : place - (place <= best);
}

clops_context *create_context(c10::DeviceIndex index) {
  static std::mutex creating;
  std::lock_guard lock(creating);
  if (contexts[index])
    return contexts[index];
  std::string selector = std::to_string(library_index(index));
  clops_context_options options{};
  options.size = sizeof options;
  options.build_observer = show_build;
  options.device = selector.c_str();
  clops_context *context = nullptr;
  check(clops_context_create(&options, &context));
  return contexts[index] = context;
}

// torch.set_float32_matmul_precision sets these two. Its own getter throws once a program has used
// the newer fp32_precision flags.
clops_precision f32_precision() {
  auto of = [](at::Float32Backend backend) {
    return at::globalContext().float32Precision(backend, at::Float32Op::MATMUL);
  };
  if (of(at::Float32Backend::CUDA) != at::Float32Precision::TF32)
    return CLOPS_PRECISION_HIGHEST;
  return of(at::Float32Backend::MKLDNN) == at::Float32Precision::BF16 ? CLOPS_PRECISION_MEDIUM
                                                                      : CLOPS_PRECISION_HIGH;
}

struct Guard final : StreamGuard {
  c10::DeviceType type() const override { return device_type; }
  c10::DeviceIndex deviceCount() const noexcept override { return device_count(); }
  c10::Device getDevice() const override { return {device_type, selected}; }
  void setDevice(c10::Device device) const override { selected = checked_index(device.index()); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { selected = device.index(); }
  c10::Device exchangeDevice(c10::Device device) const override {
    return {device_type, std::exchange(selected, checked_index(device.index()))};
  }
  void synchronizeDevice(c10::DeviceIndex index) const override {
    if (has_context(checked_index(index)))
      check(clops_synchronize(context_of(index)));
  }
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return device_count() > 0; }
  c10::DeviceIndex deviceCount() const override { return device_count(); }
  c10::DeviceIndex getCurrentDevice() const override { return selected; }
  bool hasPrimaryContext(c10::DeviceIndex index) const override { return has_context(index); }
  c10::Allocator *getPinnedMemoryAllocator() const override { return pinned_allocator(); }
  // Where CUDA works, PyTorch's factories pin for it, and then ask us whether they have pinned.
  bool isPinnedPtr(const void *data) const override {
    return is_pinned(data) || at::globalContext().isPinnedPtr(data, at::kCUDA);
  }
  const at::Generator &getDefaultGenerator(c10::DeviceIndex index) const override {
    return default_generator(index);
  }
  at::Generator getNewGenerator(c10::DeviceIndex index) const override {
    return new_generator(index);
  }
  void resizePrivateUse1Bytes(const c10::Storage &storage, size_t size) const override {
    resize_storage(storage, size);
  }
};

} // namespace

c10::DeviceIndex device_count() noexcept {
  static const auto count = [] {
    // A driver may start its threads as soon as it is asked for devices.
    pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
    size_t found = 0;
    return clops_device_count(&found) == CLOPS_OK ? std::min(found, contexts.size()) : 0;
  }();
  return static_cast<c10::DeviceIndex>(count);
}

c10::DeviceIndex checked_index(int64_t index) {
  if (size_t count = 0; device_count() == 0)
    check(clops_device_count(&count)); // The message says what to install.
  TORCH_CHECK(index >= -1 && index < device_count(), "there is no device clops:", index,
              "; the last is clops:", device_count() - 1);
  return index < 0 ? selected : static_cast<c10::DeviceIndex>(index);
}

c10::DeviceIndex current_device() {
  return selected;
}

clops_device_info describe_device(int64_t index) {
  clops_device_info info{};
  info.size = sizeof info;
  check(clops_device_describe(library_index(index), &info));
  return info;
}

bool has_context(c10::DeviceIndex index) {
  return index >= 0 && index < std::ssize(contexts) && contexts[index] && !is_forked;
}

c10::SmallVector<c10::DeviceIndex> devices_in_use() {
  c10::SmallVector<c10::DeviceIndex> found;
  for (c10::DeviceIndex index : c10::irange(std::numeric_limits<c10::DeviceIndex>::max()))
    if (has_context(index))
      found.push_back(index);
  return found;
}

bool is_usable() {
  return device_count() > 0 && !is_forked;
}

clops_context *context_of(int64_t index) {
  TORCH_CHECK(!is_forked, "OpenCL does not survive a fork: start this process by 'spawn'");
  c10::DeviceIndex device = checked_index(index);
  clops_context *context = contexts[device];
  return context ? context : create_context(device);
}

clops_context *prepared_context(int64_t index) {
  clops_context *context = context_of(index);
  check(clops_context_set_deterministic(context, at::globalContext().deterministicAlgorithms()));
  check(clops_context_set_f32_precision(context, f32_precision()));
  return context;
}

void check(clops_status status) {
  // Programs that retry with a smaller batch look for these words.
  TORCH_CHECK_WITH(OutOfMemoryError, status != CLOPS_ERROR_OUT_OF_MEMORY,
                   "clops is out of memory. ", clops_last_error());
  // It comes late, and so not as an IndexError: in a `__getitem__` that would quietly end a loop.
  if (status == CLOPS_ERROR_INDEX)
    throw c10::AcceleratorError({__func__, __FILE__, __LINE__}, status, clops_last_error());
  TORCH_CHECK(status == CLOPS_OK, clops_last_error());
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  c10::impl::registerDeviceGuard(device_type, new Guard);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  at::globalContext().lazyInitDevice(device_type); // Until then it takes nothing for pinned.
  c10::SetAllocator(device_type, device_allocator());
  // The library notes for itself which queues use a buffer.
  library.impl("record_stream", [](at::Tensor &, c10::Stream) {});
}

} // namespace clops
