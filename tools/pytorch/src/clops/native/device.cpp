// Devices and their contexts, and how PyTorch selects and waits for them.
#include "backend.h"

namespace clops {
namespace {

thread_local c10::DeviceIndex selected = 0;
// Never released: tensors may outlive any destructor.
std::array<std::atomic<clops_context *>, std::numeric_limits<c10::DeviceIndex>::max()> contexts;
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
  const char *profile = std::getenv("CLOPS_PROFILE");
  std::string selector = std::to_string(library_index(index));
  clops_context_options options{};
  options.size = sizeof options;
  options.flags = profile && std::string_view(profile) == "1" ? CLOPS_CONTEXT_PROFILING : 0;
  options.device = selector.c_str();
  clops_context *context = nullptr;
  check(clops_context_create(&options, &context));
  pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  return contexts[index] = context;
}

// A device has one in-order queue, so streams and events have nothing to order.
struct Guard final : c10::impl::DeviceGuardImplInterface {
  using Clock = std::chrono::steady_clock;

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

  c10::Stream getStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::DEFAULT, {device_type, checked_index(device.index())});
  }
  c10::Stream getDefaultStream(c10::Device device) const override { return getStream(device); }
  c10::Stream getNewStream(c10::Device device, int) const override { return getStream(device); }
  c10::Stream exchangeStream(c10::Stream stream) const override { return stream; }
  void synchronizeStream(const c10::Stream &stream) const override {
    synchronizeDevice(stream.device_index());
  }
  bool queryStream(const c10::Stream &stream) const override {
    synchronizeStream(stream);
    return true;
  }

  struct Event {
    c10::DeviceIndex device;
    Clock::time_point time;
  };
  void record(void **event, const c10::Stream &stream, c10::DeviceIndex,
              c10::EventFlag flag) const override {
    if (flag == c10::EventFlag::BACKEND_DEFAULT) // It is for timing.
      synchronizeStream(stream);
    destroyEvent(std::exchange(*event, new Event{stream.device_index(), Clock::now()}), 0);
  }
  void destroyEvent(void *event, c10::DeviceIndex) const noexcept override {
    delete static_cast<Event *>(event);
  }
  void block(void *, const c10::Stream &) const override {}
  void synchronizeEvent(void *event) const override {
    if (event)
      synchronizeDevice(static_cast<Event *>(event)->device);
  }
  bool queryEvent(void *event) const override {
    synchronizeEvent(event);
    return true;
  }
  double elapsedTime(void *start, void *end, c10::DeviceIndex) const override {
    auto elapsed = static_cast<Event *>(end)->time - static_cast<Event *>(start)->time;
    return std::chrono::duration<double, std::milli>(elapsed).count();
  }
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return device_count() > 0; }
  c10::DeviceIndex deviceCount() const override { return device_count(); }
  c10::DeviceIndex getCurrentDevice() const override { return selected; }
  bool hasPrimaryContext(c10::DeviceIndex index) const override { return has_context(index); }
  // OpenCL 1.2 cannot pin memory that it did not allocate.
  c10::Allocator *getPinnedMemoryAllocator() const override { return c10::GetCPUAllocator(); }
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
  return index >= 0 && index < device_count() && contexts[index] && !is_forked;
}

clops_context *context_of(int64_t index) {
  TORCH_CHECK(!is_forked, "OpenCL does not survive a fork: start this process by 'spawn'");
  c10::DeviceIndex device = checked_index(index);
  clops_context *context = contexts[device];
  return context ? context : create_context(device);
}

void check(clops_status status) {
  TORCH_CHECK_WITH(OutOfMemoryError, status != CLOPS_ERROR_OUT_OF_MEMORY, clops_last_error());
  // It comes late, and so not as an IndexError: in a `__getitem__` that would quietly end a loop.
  if (status == CLOPS_ERROR_INDEX)
    throw c10::AcceleratorError({__func__, __FILE__, __LINE__}, status, clops_last_error());
  TORCH_CHECK(status == CLOPS_OK, clops_last_error());
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  c10::impl::registerDeviceGuard(device_type, new Guard);
  at::RegisterPrivateUse1HooksInterface(new Hooks);
  c10::SetAllocator(device_type, device_allocator());
  // Queues are in order, and so no stream can outlast a buffer.
  library.impl("record_stream", [](at::Tensor &, c10::Stream) {});
}

} // namespace clops
