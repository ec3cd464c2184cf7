// PyTorch's streams and events as the library's queues and events.
#ifndef CLOPS_PYTORCH_STREAMS_H
#define CLOPS_PYTORCH_STREAMS_H

#include "backend.h"

namespace clops {

struct StreamGuard : c10::impl::DeviceGuardImplInterface {
  c10::Stream getStream(c10::Device device) const final;
  c10::Stream getDefaultStream(c10::Device device) const final;
  c10::Stream getNewStream(c10::Device device, int priority) const final;
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool is_urgent) const final;
  c10::Stream exchangeStream(c10::Stream stream) const final;
  void synchronizeStream(const c10::Stream &stream) const final;
  bool queryStream(const c10::Stream &stream) const final;

  void record(void **event, const c10::Stream &stream, c10::DeviceIndex index,
              c10::EventFlag flag) const final;
  void destroyEvent(void *event, c10::DeviceIndex index) const noexcept final;
  void block(void *event, const c10::Stream &stream) const final;
  void synchronizeEvent(void *event) const final;
  bool queryEvent(void *event) const final;
  double elapsedTime(void *start, void *end, c10::DeviceIndex index) const final;
};

} // namespace clops

#endif
