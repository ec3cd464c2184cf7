// Copies within a device, and to and from anywhere else.
#include "backend.h"

namespace clops {
namespace {

// Whether its elements, as they are, fill one range of memory.
bool is_one_block(const at::Tensor &tensor) {
  return tensor.is_non_overlapping_and_dense() && !tensor.is_conj() && !tensor.is_neg();
}

// A host tensor with the very layout of `block`: `candidate` if it has that, else a new one.
at::Tensor host_twin(const at::Tensor &block, const at::Tensor &candidate) {
  if (candidate.is_cpu() && is_one_block(candidate) && candidate.dtype() == block.dtype() &&
      candidate.sizes() == block.sizes() && candidate.strides() == block.strides())
    return candidate;
  return at::empty_strided(block.sizes(), block.strides(), block.options().device(at::kCPU));
}

void upload(const at::Tensor &to, const at::Tensor &from) {
  at::Tensor block = is_one_block(to) ? to : at::empty(to.sizes(), to.options());
  at::Tensor host = host_twin(block, from).copy_(from);
  context_of(to.device().index()); // Refuses a forked process.
  if (auto [buffer, first_byte] = place_of(block); host.numel() > 0)
    check(clops_buffer_write(buffer, first_byte, host.const_data_ptr(), host.nbytes()));
  to.copy_(block);
}

void download(const at::Tensor &to, const at::Tensor &from) {
  at::Tensor block = is_one_block(from) ? from : from.clone();
  at::Tensor host = host_twin(block, to);
  context_of(from.device().index());
  if (auto [buffer, first_byte] = place_of(block); host.numel() > 0)
    check(clops_buffer_read(buffer, first_byte, host.mutable_data_ptr(), host.nbytes()));
  to.copy_(host);
}

// Dtypes that the library lacks can still be moved, as integers of their size.
clops_tensor describe_for_copy(const at::Tensor &tensor, const at::Tensor &other) {
  clops_tensor described = describe(tensor);
  if (described.dtype == CLOPS_NO_DTYPE && tensor.dtype() == other.dtype())
    for (clops_dtype bits : {CLOPS_U8, CLOPS_I16, CLOPS_I32, CLOPS_I64})
      if (clops_dtype_size(bits) == tensor.itemsize())
        described.dtype = bits;
  return described;
}

// PyTorch may note a negation or a conjugation in a tensor instead of doing it.
void settle_signs(const at::Tensor &to, const at::Tensor &from) {
  if (to.is_neg() == from.is_neg() && to.is_conj() == from.is_conj())
    return;
  at::Tensor stored = to.alias();
  stored._set_neg(false);
  stored._set_conj(false);
  if (to.is_neg() != from.is_neg())
    stored.neg_();
  if (to.is_conj() != from.is_conj() && to.is_complex())
    at::view_as_real(stored).select(-1, 1).neg_();
}

void copy_within_device(const at::Tensor &to, const at::Tensor &from) {
  if (std::max(to.dim(), from.dim()) > CLOPS_MAX_RANK) {
    at::Tensor expanded = from.expand_as(to);
    for (int64_t i = 0; i < to.size(0); i++)
      to.select(0, i).copy_(expanded.select(0, i));
    return;
  }
  static const clops_operator *const op = [] {
    const clops_operator *found = nullptr;
    check(clops_operator_find("aten.copy_.default", &found));
    return found;
  }();
  clops_tensor self = describe_for_copy(to, from), source = describe_for_copy(from, to);
  clops_status status = CLOPS_ERROR_UNSUPPORTED;
  if (self.dtype != CLOPS_NO_DTYPE && source.dtype != CLOPS_NO_DTYPE)
    status = recorded_call(to.device(), op,
                           {clops_tensor_value(&self), clops_tensor_value(&source)}, nullptr);
  if (status == CLOPS_ERROR_ARGUMENT && to.is_alias_of(from))
    return copy_within_device(to, from.clone()); // They may overlap.
  if (status == CLOPS_ERROR_UNSUPPORTED) {
    report_fallback("aten.copy_.default",
                    c10::str("the device cannot cast ", from.dtype(), " to ", to.dtype()));
    return upload(to, from);
  }
  check(status);
  settle_signs(to, from);
}

at::Tensor &copy(at::Tensor &self, const at::Tensor &source, bool) {
  if (self.is_same(source))
    return self;
  if (self.device() == source.device())
    copy_within_device(self, source);
  else if (is_on_device(self))
    upload(self, source);
  else
    download(self, source);
  return self;
}

} // namespace

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("copy_", copy);
  library.impl("zero_", [](at::Tensor &self) -> at::Tensor & { return self.fill_(0); });
  library.impl("_local_scalar_dense", [](const at::Tensor &self) { return self.cpu().item(); });
}

} // namespace clops
