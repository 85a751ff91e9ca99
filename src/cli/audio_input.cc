#include "cli/audio_input.h"

#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "base/errors.h"
#include "cli/describe.h"
#include "inspect/elements.h"

namespace baton::cli {
namespace {

constexpr int64_t kMaxChannels = 8;
// Beyond this, a rate is a mistake that would make a small file fill the memory.
constexpr int64_t kMaxUpsampling = 256;

std::optional<int> FindTimeAxis(const Shape& shape) {
  if (shape.rank() == 0 || shape.elements() == 0) return {};
  const int64_t* longest = std::ranges::max_element(shape);
  if (*longest > kMaxChannels) return static_cast<int>(longest - shape.begin());
  // Converters declare an open dimension as 1.
  for (int axis : {1, shape.rank() - 1, 0}) {
    if (axis < shape.rank() && shape[axis] == 1) return axis;
  }
  return {};
}

void MixDown(Audio& audio) {
  const auto count = static_cast<double>(audio.channels.size());
  for (int64_t i = 0; i < audio.frames(); ++i) {
    double sum = 0;
    for (const std::vector<float>& channel : audio.channels) sum += channel[i];
    audio.channels[0][i] = static_cast<float>(sum / count);
  }
  audio.channels.resize(1);
}

// The scale at which `tensor` stores samples, or 0 if they are floats. Plain int16 holds PCM.
std::optional<float> FindSampleScale(const Tensor& tensor) {
  if (kEveryFloatType.contains(tensor.type())) return 0.0F;
  if (Elements(tensor).quantized()) return tensor.scale();
  if (tensor.type() == DataType::kInt16) return 1.0F / 32768;
  return {};
}

}  // namespace

std::optional<AudioLayout> FindAudioLayout(const Shape& shape, int64_t interleaved) {
  const std::optional<int> time = FindTimeAxis(shape);
  if (!time) return {};
  AudioLayout layout = {.time_axis = *time, .frames = shape[*time] > 1 ? shape[*time] : 0};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis == *time || shape[axis] == 1) continue;
    if (layout.channels > 1 || shape[axis] > kMaxChannels) return {};
    layout.channels = shape[axis];
    layout.channels_first = axis < *time;
  }
  if (layout.channels == 1 && interleaved > 1) {
    if (interleaved > kMaxChannels || layout.frames % interleaved != 0) return {};
    layout.channels = interleaved;
    layout.frames /= interleaved;
  }
  return layout;
}

Result<Array> FitAudio(Audio audio, const std::string& path, const Tensor& tensor,
                       const InputMetadata& metadata, const Console& console) {
  Shape shape(tensor.shape());
  const std::optional<AudioLayout> layout = FindAudioLayout(shape, metadata.channels);
  const std::optional<float> scale = FindSampleScale(tensor);
  if (!layout || !scale) {
    return Mismatch(tensor, path,
                    "a sound, which needs real numbers or int16 in a shape like [N], [1,N], "
                    "[1,N,C] or [1,C,N], with up to 8 channels");
  }
  const int64_t channels = layout->channels;
  if (const int64_t found = std::ssize(audio.channels); found != channels && found > 1) {
    if (channels > 1) {
      return InvalidArgument("the model takes ", channels, " channels but ", path, " has ", found);
    }
    MixDown(audio);
    console.Notice("mixed the ", found, " channels of ", path, " into one");
  }

  const int64_t rate = metadata.sample_rate > 0 ? metadata.sample_rate : audio.sample_rate;
  if (rate > kMaxUpsampling * audio.sample_rate) {
    return InvalidArgument("the model takes ", rate, " Hz, too far above the ", audio.sample_rate,
                           " Hz of ", path);
  }
  if (metadata.sample_rate == 0) {
    console.Notice(path, " stays at ", rate, " Hz; give --sample-rate if the model takes another");
  } else if (rate != audio.sample_rate) {
    console.Notice("resampled ", path, " from ", audio.sample_rate, " to ", rate, " Hz");
  }

  const int64_t available = CeilDiv(audio.frames() * rate, audio.sample_rate);
  const int64_t frames = layout->frames > 0 ? layout->frames : available;
  if (frames != available) {
    console.Notice(frames < available ? "cut " : "padded ", path, " from ", available, " to ",
                   Counted(frames, "sample"));
  }
  if (layout->frames == 0) shape[layout->time_axis] = frames * channels / shape.elements();
  BATON_RETURN_IF_ERROR(shape.Check());

  BATON_ASSIGN_OR_RETURN(Buffer buffer,
                         Buffer::Allocate(StorageBytes(tensor.type(), shape.elements())));
  const Elements elements(tensor.type(), std::span(buffer.data(), buffer.size()), *scale,
                          tensor.zero_point());
  std::vector<float> samples;
  for (int64_t c = 0; c < channels; ++c) {
    // A single channel is repeated.
    if (c < std::ssize(audio.channels)) {
      samples = Resample(audio.channels[c], audio.sample_rate, rate, std::min(frames, available));
      samples.resize(frames);
    }
    for (int64_t i = 0; i < frames; ++i) {
      elements.Set(layout->channels_first ? c * frames + i : i * channels + c, samples[i]);
    }
  }
  return Array{tensor.type(), shape, SharedBytes(std::move(buffer))};
}

}  // namespace baton::cli
