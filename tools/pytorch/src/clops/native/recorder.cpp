// Notes down the library's calls in the notation of case files.
#include "backend.h"

namespace clops {
namespace {

std::atomic<bool> is_recording;
std::mutex recording_mutex;
std::map<std::string, int64_t> recorded_counts;

template <typename Element> std::string list_text(const Element *elements, size_t count);

std::string text_of(int64_t integer) {
  return std::to_string(integer);
}

// The fewest digits that give the number back, and never the look of an integer.
std::string text_of(double real) {
  if (std::isnan(real))
    return "nan";
  std::array<char, 32> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), real).ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string text_of(const clops_tensor &tensor) {
  if (tensor.dtype == CLOPS_NO_DTYPE)
    return "None";
  std::string text =
      "T(" + list_text(tensor.shape, tensor.rank) + ", " + clops_dtype_name(tensor.dtype);
  at::IntArrayRef shape(tensor.shape, tensor.rank), stride(tensor.stride, tensor.rank);
  if (stride != at::IntArrayRef(c10::contiguous_strides(shape)))
    text += ", stride=" + list_text(tensor.stride, tensor.rank);
  if (int64_t misalignment = tensor.offset % 16) // No more of the offset matters to a kernel.
    text += ", offset=" + text_of(misalignment);
  return text + ")";
}

template <typename Element> std::string list_text(const Element *elements, size_t count) {
  std::string text = "[";
  for (size_t i = 0; i < count; i++)
    text += (i ? ", " : "") + text_of(elements[i]);
  return text + "]";
}

std::string quoted(std::string_view string) {
  std::string text = "'";
  for (char letter : string) // The strings that operators accept are plain words.
    text += std::isalnum(static_cast<unsigned char>(letter)) ? letter : '_';
  return text + "'";
}

std::string text_of(const clops_value &value) {
  static constexpr std::array formats = {"torch.preserve_format", "torch.contiguous_format",
                                         "torch.channels_last", "torch.channels_last_3d"};
  switch (value.kind) {
  case CLOPS_KIND_BOOL: return value.as.integer ? "True" : "False";
  case CLOPS_KIND_INT: return text_of(value.as.integer);
  case CLOPS_KIND_FLOAT: return text_of(value.as.real);
  case CLOPS_KIND_STRING: return quoted(value.as.string);
  case CLOPS_KIND_DTYPE: return clops_dtype_name(value.as.dtype);
  case CLOPS_KIND_MEMORY_FORMAT: return formats.at(value.as.memory_format);
  case CLOPS_KIND_TENSOR: return text_of(*value.as.tensor);
  case CLOPS_KIND_INTS: return list_text(value.as.ints.data, value.as.ints.count);
  case CLOPS_KIND_FLOATS: return list_text(value.as.floats.data, value.as.floats.count);
  case CLOPS_KIND_TENSORS: return list_text(value.as.tensors.data, value.as.tensors.count);
  default: return "None";
  }
}

// Arguments go by position until one is left out, and by name from there on.
std::string case_text(const clops_operator *op, c10::ArrayRef<clops_value> arguments) {
  std::string positional, named;
  size_t next = 0;
  for (; next < arguments.size() && arguments[next].kind != CLOPS_KIND_DEFAULT; next++)
    positional += (next ? ", " : "") + text_of(arguments[next]);
  if (next == 1)
    positional += ",";
  for (; next < arguments.size(); next++)
    if (arguments[next].kind != CLOPS_KIND_DEFAULT)
      named += (named.empty() ? "" : ", ") + quoted(clops_operator_argument(op, next)->name) +
               ": " + text_of(arguments[next]);
  return c10::str(clops_operator_name(op), " ((", positional, "), {", named, "})");
}

} // namespace

clops_status recorded_call(c10::Device device, const clops_operator *op,
                           c10::ArrayRef<clops_value> arguments, clops_results *results) {
  clops_status status =
      clops_call(context_of(device.index()), op, arguments.data(), arguments.size(), results);
  if (status == CLOPS_OK && is_recording) {
    std::lock_guard lock(recording_mutex);
    recorded_counts[case_text(op, arguments)]++;
  }
  return status;
}

void start_recording() {
  std::lock_guard lock(recording_mutex);
  TORCH_CHECK(!is_recording.exchange(true), "clops is recording already");
  recorded_counts.clear();
}

c10::Dict<std::string, int64_t> stop_recording() {
  std::lock_guard lock(recording_mutex);
  is_recording = false;
  c10::Dict<std::string, int64_t> counts;
  for (const auto &[text, count] : std::exchange(recorded_counts, {}))
    counts.insert(text, count);
  return counts;
}

} // namespace clops
