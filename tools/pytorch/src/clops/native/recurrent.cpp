// nn.LSTM, nn.GRU and nn.RNN, as a stack of the library's single layers.
#include "backend.h"

namespace clops {
namespace {

enum class Cell { relu, tanh, lstm, gru }; // In cuDNN's order.

struct Network {
  Cell cell;
  at::TensorList states, weights;
  bool has_biases;
  int64_t layers;
  double dropout;
  bool train, bidirectional;
  bool batch_first = false;
  at::Tensor batch_sizes = {}; // Undefined unless the input is packed.

  int64_t directions() const { return bidirectional ? 2 : 1; }
  int64_t weights_per_direction() const { return has_biases ? 4 : 2; }
};

// False too for a projection, which has a further weight, and for a wrong call, so that PyTorch
// says what is wrong. As on CUDA, turning cuDNN off leaves the network to PyTorch.
bool suits_library(const at::Tensor &input, const Network &it) {
  int64_t stacked = it.layers * it.directions();
  auto is_state = [&](const at::Tensor &state) {
    return is_plain(state) && state.dim() == 3 && state.size(0) == stacked && state.numel() > 0;
  };
  const at::Tensor &sizes = it.batch_sizes;
  return at::globalContext().userEnabledCuDNN() && is_plain(input) && input.numel() > 0 &&
         input.is_floating_point() && std::ssize(it.states) == (it.cell == Cell::lstm ? 2 : 1) &&
         std::ranges::all_of(it.states, is_state) && std::ranges::all_of(it.weights, is_plain) &&
         std::ssize(it.weights) == stacked * it.weights_per_direction() &&
         (!sizes.defined() || (sizes.is_cpu() && sizes.scalar_type() == at::kLong));
}

// The output, and the last hidden and cell states.
std::tuple<at::Tensor, at::Tensor, at::Tensor> run_layers(at::Tensor sequence, const Network &it) {
  at::Tensor sizes = it.batch_sizes.defined() ? it.batch_sizes.contiguous() : at::Tensor();
  auto batch_sizes = sizes.defined()
                         ? at::IntArrayRef(sizes.const_data_ptr<int64_t>(), sizes.numel())
                         : at::IntArrayRef();
  int64_t weights = it.directions() * it.weights_per_direction();
  std::vector<at::Tensor> hidden, cells;
  for (int64_t layer = 0; layer < it.layers; layer++) {
    auto own = [&](const at::Tensor &all) {
      return it.layers > 1 ? all.narrow(0, layer * it.directions(), it.directions()) : all;
    };
    auto cx = it.cell == Cell::lstm ? std::optional(own(it.states[1])) : std::nullopt;
    if (layer > 0)
      sequence = at::dropout(sequence, it.dropout, it.train);
    // The backward pass needs nothing of a training pass, so it serves in evaluation too.
    std::tie(sequence, hidden.emplace_back(), cells.emplace_back(), std::ignore, std::ignore) =
        at::_cudnn_rnn(sequence, it.weights.slice(layer * weights, weights),
                       it.weights_per_direction(), std::nullopt, own(it.states[0]), cx,
                       static_cast<int64_t>(it.cell), it.states[0].size(2), 0, 1, it.batch_first, 0,
                       true, it.bidirectional, batch_sizes, std::nullopt);
  }
  auto joined = [](at::TensorList parts) { return parts.size() > 1 ? at::cat(parts) : parts[0]; };
  return {sequence, joined(hidden), it.cell == Cell::lstm ? joined(cells) : at::Tensor()};
}

template <Cell cell>
using State = std::conditional_t<cell == Cell::lstm, at::TensorList, const at::Tensor &>;

template <Cell cell> auto run_network(const at::Tensor &input, const Network &it) {
  auto [output, hy, cy] = run_layers(input, it);
  if constexpr (cell == Cell::lstm)
    return std::tuple(output, hy, cy);
  else
    return std::tuple(output, hy);
}

// `composite` is PyTorch's own kernel, which calls a cell for each step.
template <Cell cell, typename Results,
          Results composite(const at::Tensor &, State<cell>, at::TensorList, bool, int64_t, double,
                            bool, bool, bool)>
Results run_padded(const at::Tensor &input, State<cell> hx, at::TensorList weights, bool has_biases,
                   int64_t layers, double dropout, bool train, bool bidirectional,
                   bool batch_first) {
  Network it = {cell, hx, weights, has_biases, layers, dropout, train, bidirectional, batch_first};
  return suits_library(input, it) ? run_network<cell>(input, it)
                                  : composite(input, hx, weights, has_biases, layers, dropout,
                                              train, bidirectional, batch_first);
}

template <Cell cell, typename Results,
          Results composite(const at::Tensor &, const at::Tensor &, State<cell>, at::TensorList,
                            bool, int64_t, double, bool, bool)>
Results run_packed(const at::Tensor &input, const at::Tensor &batch_sizes, State<cell> hx,
                   at::TensorList weights, bool has_biases, int64_t layers, double dropout,
                   bool train, bool bidirectional) {
  Network it = {cell,    hx,    weights,       has_biases, layers,
                dropout, train, bidirectional, false,      batch_sizes};
  return suits_library(input, it) ? run_network<cell>(input, it)
                                  : composite(input, batch_sizes, hx, weights, has_biases, layers,
                                              dropout, train, bidirectional);
}

void register_networks(torch::Library &library) {
  using Two = std::tuple<at::Tensor, at::Tensor>;
  using Three = std::tuple<at::Tensor, at::Tensor, at::Tensor>;
  library.impl("lstm.input", run_padded<Cell::lstm, Three, at::native::lstm>);
  library.impl("lstm.data", run_packed<Cell::lstm, Three, at::native::lstm>);
  library.impl("gru.input", run_padded<Cell::gru, Two, at::native::gru>);
  library.impl("gru.data", run_packed<Cell::gru, Two, at::native::gru>);
  library.impl("rnn_tanh.input", run_padded<Cell::tanh, Two, at::native::rnn_tanh>);
  library.impl("rnn_tanh.data", run_packed<Cell::tanh, Two, at::native::rnn_tanh>);
  library.impl("rnn_relu.input", run_padded<Cell::relu, Two, at::native::rnn_relu>);
  library.impl("rnn_relu.data", run_packed<Cell::relu, Two, at::native::rnn_relu>);
}

} // namespace

TORCH_LIBRARY_IMPL(aten, AutogradPrivateUse1, library) {
  register_networks(library);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  register_networks(library); // Inference mode skips autograd.
}

} // namespace clops
