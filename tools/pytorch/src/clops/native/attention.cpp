// scaled_dot_product_attention, in the four dimensions that the library's attention takes.
#include "backend.h"

namespace clops {
namespace {

constexpr int64_t largest_head = 512;

struct Attention {
  at::Tensor query, key, value, mask; // The mask may be undefined.
  double dropout;
  bool is_causal;
  std::optional<double> scale;
};

// A compiler's stand-ins take the same way as the tensors will, so sizes in here may be symbols.
bool is_plain_or_traced(const at::Tensor &tensor) {
  using c10::impl::TorchDispatchModeKey, c10::impl::TorchDispatchModeTLS;
  return is_plain(tensor) || (TorchDispatchModeTLS::get_mode(TorchDispatchModeKey::FAKE) &&
                              is_on_device(tensor) && !tensor._fw_grad(0).defined());
}

c10::SymInt heads_of(const at::Tensor &tensor) {
  return tensor.dim() > 2 ? tensor.sym_size(-3) : 1;
}

c10::SymIntArrayRef batch_of(const at::Tensor &tensor) {
  return tensor.sym_sizes().slice(0, std::max<int64_t>(tensor.dim() - 3, 0));
}

// As on CUDA, `sdpa_kernel(SDPBackend.MATH)` leaves attention to PyTorch.
bool is_fusing_allowed() {
  const at::Context &settings = at::globalContext();
  return settings.userEnabledMemEfficientSDP() || settings.userEnabledFlashSDP() ||
         settings.userEnabledCuDNNSDP() || settings.userEnabledOverrideableSDP();
}

// False too for a wrong call, so that PyTorch says what is wrong.
bool suits_library(const Attention &call, bool enable_gqa) {
  at::ScalarType dtype = call.query.scalar_type();
  for (const at::Tensor &it : {call.query, call.key, call.value})
    if (!is_plain_or_traced(it) || it.scalar_type() != dtype || it.dim() < 2 + enable_gqa ||
        it.sym_numel() == 0 || it.sym_size(-1) > largest_head)
      return false;
  if (call.mask.defined()) {
    at::ScalarType type = call.mask.scalar_type();
    if (!is_plain_or_traced(call.mask) ||
        (type != at::kBool && type != at::kFloat && type != dtype))
      return false;
  }
  c10::SymInt heads = heads_of(call.query), keys = heads_of(call.key),
              values = heads_of(call.value);
  c10::SymInt groups = std::max(keys, values);
  return (dtype == at::kFloat || dtype == at::kHalf || dtype == at::kBFloat16) &&
         (keys == values || std::min(keys, values) == 1) &&
         (enable_gqa ? heads % groups == 0 : heads == groups || std::min(heads, groups) == 1);
}

at::Tensor broadcast(const at::Tensor &tensor, c10::SymIntArrayRef batch,
                     c10::SymIntArrayRef last) {
  at::SymDimVector shape(batch);
  shape.append(last.begin(), last.end());
  return tensor.sym_sizes().equals(shape) ? tensor : tensor.expand_symint(shape);
}

// Gives all operands one batch, of at least one dimension. Keys and values keep their few heads.
void broadcast_operands(Attention &call) {
  at::SymDimVector batch = {1};
  for (const at::Tensor &it : {call.query, call.key, call.value})
    batch = at::infer_size_symdimvector(batch, batch_of(it));
  c10::SymInt groups = std::max(heads_of(call.key), heads_of(call.value));
  c10::SymInt heads = std::max(heads_of(call.query), groups);
  call.query =
      broadcast(call.query, batch, {heads, call.query.sym_size(-2), call.query.sym_size(-1)});
  for (at::Tensor *it : {&call.key, &call.value})
    *it = broadcast(*it, batch, {groups, it->size(-2), it->size(-1)});
  if (call.mask.defined())
    call.mask =
        broadcast(call.mask, batch, {heads, call.query.sym_size(-2), call.key.sym_size(-2)});
}

Attention map_operands(Attention call, c10::function_ref<at::Tensor(const at::Tensor &)> map) {
  for (at::Tensor *it : {&call.query, &call.key, &call.value, &call.mask})
    if (it->defined())
      *it = map(*it);
  return call;
}

at::Tensor attend(const Attention &call) {
  const auto &[query, key, value, mask, dropout, is_causal, scale] = call;
  if (query.dim() == 4) {
    bool has_backward =
        at::GradMode::is_enabled() && (query.requires_grad() || key.requires_grad() ||
                                       value.requires_grad() || mask.requires_grad());
    auto bias = mask.defined() ? std::optional(mask) : std::nullopt;
    return std::get<0>(at::_scaled_dot_product_efficient_attention(
        query, key, value, bias, has_backward, dropout, is_causal, scale));
  }
  c10::SymInt outer = query.sym_size(0), inner = query.sym_size(1);
  if (!mask.defined() || outer == 1 || inner == 1 ||
      mask.sym_stride(0) == inner * mask.sym_stride(1))
    return attend(map_operands(call, [](const at::Tensor &it) { return it.flatten(0, 1); }))
        .unflatten_symint(0, {outer, inner});
  std::vector<at::Tensor> parts; // To merge the two dimensions would copy the mask.
  for (int64_t i = 0; outer > i; i++)
    parts.push_back(attend(map_operands(call, [&](const at::Tensor &it) { return it[i]; })));
  return at::stack(parts);
}

at::Tensor attention(const at::Tensor &query, const at::Tensor &key, const at::Tensor &value,
                     const std::optional<at::Tensor> &mask, double dropout, bool is_causal,
                     std::optional<double> scale, bool enable_gqa) {
  Attention call = {query, key, value, mask.value_or(at::Tensor()), dropout, is_causal, scale};
  if (!is_fusing_allowed() || !suits_library(call, enable_gqa))
    return at::native::scaled_dot_product_attention(query, key, value, mask, dropout, is_causal,
                                                    scale, enable_gqa);
  broadcast_operands(call);
  int64_t rank = std::max({query.dim(), key.dim(), value.dim()});
  if (rank == 4)
    return attend(call);
  // CUDA gives other ranks in row-major order. Heads come so if they pass for the batch.
  auto swap = [](const at::Tensor &it) { return it.transpose(0, 1); };
  bool can_swap = rank == 3 && call.query.sym_size(1) == call.key.sym_size(1);
  at::Tensor result = can_swap ? swap(attend(map_operands(call, swap))) : attend(call);
  while (result.dim() > rank)
    result = result.squeeze(0);
  return result.contiguous();
}

} // namespace

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, library) {
  library.impl("scaled_dot_product_attention", attention);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("scaled_dot_product_attention", attention); // Inference mode skips autograd.
}

} // namespace clops
