#include "import/tflite/metadata.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "base/errors.h"
#include "import/tflite/file.h"
#include "import/zip.h"
#include "schema/tflite_metadata_generated.h"

namespace baton::tflite {
namespace {

using wire::metadata::AssociatedFileType;
using wire::metadata::SubGraphMetadata;
using wire::metadata::TensorMetadata;

// Verified, or empty if the file has none.
Result<SharedBytes> FindMetadataTables(File& file) {
  for (int i = 0; i < Size(file.model().metadata()); ++i) {
    const wire::Metadata& entry = *file.model().metadata()->Get(i);
    if (View(entry.name()) != "TFLITE_METADATA") continue;
    BATON_ASSIGN_OR_RETURN(SharedBytes bytes,
                           file.ReadBuffer(entry.buffer(), sizeof(flatbuffers::uoffset_t)));
    if (!HoldsFlatBuffer<wire::metadata::ModelMetadata>(
            bytes, wire::metadata::ModelMetadataIdentifier())) {
      return InvalidArgument("its tables are damaged");
    }
    return bytes;
  }
  return SharedBytes();
}

// Null if the file says nothing about that subgraph. It is valid while `file` lives.
Result<const SubGraphMetadata*> FindSubgraphMetadata(File& file, int subgraph) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes bytes, FindMetadataTables(file));
  if (bytes.size() == 0) return nullptr;
  const auto* subgraphs = wire::metadata::GetModelMetadata(bytes.data())->subgraphs();
  return subgraph < Size(subgraphs) ? subgraphs->Get(subgraph) : nullptr;
}

// `read` is given the File and one tensor's table.
template <typename Entry, typename List, typename Read>
Result<std::vector<Entry>> ReadEachTensor(const SharedBytes& bytes, int subgraph,
                                          std::string_view noun, List list, Read read) {
  BATON_ASSIGN_OR_RETURN(File file, File::Open(bytes));
  BATON_ASSIGN_OR_RETURN(const SubGraphMetadata* metadata, FindSubgraphMetadata(file, subgraph));
  const auto* tensors = metadata != nullptr ? (metadata->*list)() : nullptr;
  std::vector<Entry> entries;
  for (int i = 0; i < Size(tensors); ++i) {
    Result<Entry> entry = read(file, *tensors->Get(i));
    if (!entry.ok()) return Within(Text(noun, " ", i), entry.status());
    entries.push_back(*std::move(entry));
  }
  return entries;
}

Result<InputMetadata> DescribeInput(File& file, const TensorMetadata& tensor) {
  InputMetadata input;
  for (int i = 0; i < Size(tensor.process_units()); ++i) {
    const auto* options = tensor.process_units()->Get(i)->options_as_NormalizationOptions();
    if (options == nullptr) continue;
    const std::span mean = Values(options->mean());
    const std::span deviation = Values(options->deviation());
    BATON_RETURN_IF_ERROR(
        file.CountCopy(static_cast<int64_t>(mean.size_bytes() + deviation.size_bytes())));
    if (!std::ranges::all_of(mean, [](float x) { return std::isfinite(x); }) ||
        !std::ranges::all_of(deviation, [](float x) { return std::isnormal(x); })) {
      return InvalidArgument("its normalization is not finite, or divides by 0");
    }
    input.mean.assign(mean.begin(), mean.end());
    input.deviation.assign(deviation.begin(), deviation.end());
    break;
  }
  if (tensor.content() == nullptr) return input;
  if (const auto* audio = tensor.content()->content_properties_as_AudioProperties()) {
    if (audio->sample_rate() > INT_MAX || audio->channels() > INT_MAX) {
      return InvalidArgument("no audio has ", audio->channels(), " channels at ",
                             audio->sample_rate(), " Hz");
    }
    input.sample_rate = static_cast<int>(audio->sample_rate());
    input.channels = static_cast<int>(audio->channels());
  }
  return input;
}

Result<std::vector<std::string>> ReadPackedLines(File& file, const SharedBytes& bytes,
                                                 std::string_view name, const Inflater& inflate) {
  BATON_ASSIGN_OR_RETURN(const ZipEntry entry, FindZipEntry(bytes.span(), name));
  BATON_RETURN_IF_ERROR(file.CountCopy(entry.size));
  BATON_ASSIGN_OR_RETURN(const std::string content, Extract(entry, inflate));

  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view text = content;
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  std::vector<std::string> lines;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    BATON_RETURN_IF_ERROR(file.CountCopy(sizeof(std::string)));
    end = std::min(text.find('\n', start), text.size());
    std::string& line = lines.emplace_back(text.substr(start, end - start));
    if (line.ends_with('\r')) line.pop_back();
  }
  return lines;
}

// Further files of the same type are translations of the first.
Result<std::vector<std::string>> ReadPackedLabels(File& file, const SharedBytes& bytes,
                                                  const TensorMetadata& tensor,
                                                  AssociatedFileType type,
                                                  const Inflater& inflate) {
  for (int i = 0; i < Size(tensor.associated_files()); ++i) {
    const wire::metadata::AssociatedFile& packed = *tensor.associated_files()->Get(i);
    if (packed.type() != type) continue;
    auto lines = ReadPackedLines(file, bytes, View(packed.name()), inflate);
    if (!lines.ok()) return Within(Quoted(View(packed.name())), lines.status());
    return lines;
  }
  return std::vector<std::string>();
}

}  // namespace

Result<std::vector<InputMetadata>> ReadInputMetadata(const SharedBytes& bytes, int subgraph) {
  return ReadEachTensor<InputMetadata>(bytes, subgraph, "input", &SubGraphMetadata::inputs,
                                       DescribeInput);
}

Result<std::vector<OutputMetadata>> ReadOutputMetadata(const SharedBytes& bytes, int subgraph,
                                                       const Inflater& inflate) {
  const auto describe = [&](File& file, const TensorMetadata& tensor) -> Result<OutputMetadata> {
    const auto read = [&](AssociatedFileType type) {
      return ReadPackedLabels(file, bytes, tensor, type, inflate);
    };
    OutputMetadata output;
    BATON_ASSIGN_OR_RETURN(output.axis_labels, read(AssociatedFileType::TENSOR_AXIS_LABELS));
    BATON_ASSIGN_OR_RETURN(output.value_labels, read(AssociatedFileType::TENSOR_VALUE_LABELS));
    return output;
  };
  return ReadEachTensor<OutputMetadata>(bytes, subgraph, "output", &SubGraphMetadata::outputs,
                                        describe);
}

Result<RawMetadata> ReadRawMetadata(const SharedBytes& bytes) {
  BATON_ASSIGN_OR_RETURN(File file, File::Open(bytes));
  RawMetadata metadata;
  BATON_ASSIGN_OR_RETURN(metadata.tables, FindMetadataTables(file));
  if (metadata.tables.size() == 0) return metadata;
  BATON_ASSIGN_OR_RETURN(metadata.archive, DetachArchive(bytes.span()));
  return metadata;
}

}  // namespace baton::tflite
