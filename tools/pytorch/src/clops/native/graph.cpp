// The library's graphs for torch.compile, as torch.classes.clops.Graph.
#include "backend.h"

namespace clops {
namespace {

thread_local bool is_in_graph = false;

// `counter` takes the place of the device's generator, which must not move before a replay.
void set_recording(std::optional<at::Generator> counter) {
  is_in_graph = counter.has_value();
  set_thread_generator(std::move(counter));
}

class Graph final : public torch::CustomClassHolder {
public:
  // Until `end` or `abandon`, this thread's calls on the device are recorded.
  Graph(const std::vector<at::Tensor> &inputs, int64_t index) : device_(device_type, index) {
    std::vector<clops_tensor> described = describe_ports(inputs);
    check(clops_graph_begin(prepared_context(device_.index()), {described.data(), described.size()},
                            &graph_));
    for (const at::Tensor &input : inputs)
      storages_.push_back(input.storage().unsafeGetStorageImpl());
    set_recording(counter_);
  }
  ~Graph() override {
    if (is_usable())
      clops_graph_release(graph_);
  }

  void abandon() {
    set_recording(std::nullopt);
    clops_graph_release(std::exchange(graph_, nullptr));
  }

  void end(const std::vector<at::Tensor> &outputs) {
    set_recording(std::nullopt);
    std::vector<clops_tensor> described = describe_ports(outputs);
    check(clops_graph_end(graph_, {described.data(), described.size()}));
    for (const at::Tensor &output : outputs) {
      storages_.push_back(output.storage().unsafeGetStorageImpl());
      owners_.push_back(std::ranges::find(storages_, storages_.back()) - storages_.begin());
    }
    storages_.clear();
  }

  // Takes the inputs of this thread's next replay, if they lie as the recorded ones did. The caller
  // can then drop them, so that the replay frees each after its last use.
  bool bind(const std::vector<at::Tensor> &inputs) {
    std::vector<clops_tensor> described = describe_ports(inputs);
    prepared_context(device_.index());
    if (clops_graph_check(graph_, {described.data(), described.size()}) != CLOPS_OK)
      return false;
    for (clops_tensor &stale : std::exchange(bound, {}).inputs) // If Python was interrupted.
      clops_tensor_release(&stale);
    for (size_t owner : owners_)
      bound.storages.push_back(owner < inputs.size() ? inputs[owner].storage() : c10::Storage());
    for (const clops_tensor &input : described)
      clops_buffer_retain(input.buffer);
    bound.inputs = std::move(described);
    return true;
  }

  std::vector<at::Tensor> replay() {
    auto [inputs, storages] = std::exchange(bound, {});
    std::vector<clops_tensor> slots(owners_.size());
    {
      std::unique_lock<std::mutex> seeded;
      if (uint64_t draws = counter_.get_offset())
        seeded = seed_library(std::nullopt, device_.index(), draws);
      check(clops_graph_replay_and_release(graph_, inputs.data(), inputs.size(), slots.data(),
                                           slots.size()));
    }
    std::vector<at::Tensor> outputs;
    outputs.reserve(slots.size());
    for (size_t i = 0; i < slots.size(); i++) {
      c10::TensorImpl *output =
          outputs.emplace_back(adopt(slots[i], device_)).unsafeGetTensorImpl();
      if (owners_[i] < inputs.size())
        output->set_storage_keep_dtype(std::move(storages[i]));
      else if (size_t first = owners_[i] - inputs.size(); first < i)
        output->set_storage_keep_dtype(outputs[first].storage());
    }
    return outputs;
  }

  std::string listing() const { return clops_graph_listing(graph_); }

  std::vector<std::string> sources() const {
    std::vector<std::string> all;
    while (const char *source = clops_graph_source(graph_, all.size()))
      all.emplace_back(source);
    return all;
  }

private:
  struct Bound {
    std::vector<clops_tensor> inputs;
    std::vector<c10::Storage> storages; // For each output that is a view of an input.
  };
  static inline thread_local Bound bound;

  std::vector<clops_tensor> describe_ports(const std::vector<at::Tensor> &tensors) const {
    std::vector<clops_tensor> described;
    described.reserve(tensors.size());
    for (const at::Tensor &tensor : tensors) {
      TORCH_CHECK_NOT_IMPLEMENTED(is_plain(tensor) && tensor.device() == device_ &&
                                      is_describable(tensor) && !tensor.is_conj() &&
                                      !tensor.is_neg() && !tensor._is_zerotensor(),
                                  "a graph cannot take or give this ", tensor.toString());
      described.push_back(describe(tensor));
    }
    return described;
  }

  c10::Device device_;
  clops_graph *graph_ = nullptr;
  at::Generator counter_ = new_generator(device_.index()); // Of the recorded draws.
  std::vector<const c10::StorageImpl *> storages_;         // Of the inputs, while it records.
  std::vector<size_t> owners_; // For each output, the first input or output with its storage.
};

} // namespace

void refuse_in_graph(const char *what) {
  TORCH_CHECK_NOT_IMPLEMENTED(!is_in_graph, what, " cannot be recorded");
}

TORCH_LIBRARY_FRAGMENT(clops, library) {
  library.class_<Graph>("Graph")
      .def(torch::init<std::vector<at::Tensor>, int64_t>())
      .def("abandon", &Graph::abandon)
      .def("end", &Graph::end)
      .def("bind", &Graph::bind)
      .def("replay", &Graph::replay)
      .def("listing", &Graph::listing)
      .def("sources", &Graph::sources);
}

} // namespace clops
