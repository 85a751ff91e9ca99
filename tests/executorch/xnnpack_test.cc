// What ExecuTorch's exporter does not write: rarer forms of XNNPACK's payload, and bad ones.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "builder/builder.h"
#include "import/executorch/xnnpack/payload.h"
#include "import/import.h"
#include "schema/xnnpack_generated.h"
#include "tests/executorch/programs.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace baton::executorch::xnnpack {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using wire::Datatype;
using wire::Operation;

constexpr uint32_t kLeftOut = UINT32_MAX;

// A payload whose inputs are all constants, so that lowering it computes its outputs.
class Draft {
 public:
  struct Declaration {
    Datatype datatype = Datatype::fp32;
    std::vector<uint32_t> dims = {};
    uint32_t extent = 0;
    uint32_t argument = 0;
    uint32_t flags = 0;
    wire::Scaling scaling = wire::Scaling::NONE;
    flatbuffers::Offset<void> scales = {};
  };

  flatbuffers::FlatBufferBuilder fb;

  uint32_t Add(const Declaration& of) {
    const auto id = static_cast<uint32_t>(values_.size());
    const auto tensor =
        wire::CreateTensorDirect(fb, of.datatype, &of.dims, of.extent, of.argument, of.flags, id);
    values_.push_back(
        of.scaling == wire::Scaling::NONE
            ? wire::CreateValue(fb, wire::AnyTensor::Tensor, tensor.Union())
            : wire::CreateValue(fb, wire::AnyTensor::QuantizedTensor,
                                CreateQuantizedTensor(fb, tensor, of.scaling, of.scales).Union()));
    return id;
  }

  uint32_t Extent(uint64_t offset, uint64_t size, const char* key = "") {
    extents_.push_back(wire::CreateExtentDirect(fb, offset, size, key));
    return extents_.size() - 1;
  }

  // After the graph, and not aligned.
  template <typename T>
  uint32_t Store(const std::vector<T>& elements) {
    const auto bytes = std::as_bytes(std::span(elements));
    weights_.insert(weights_.end(), bytes.begin(), bytes.end());
    return Extent(weights_.size() - bytes.size(), bytes.size());
  }

  uint32_t Floats(const std::vector<uint32_t>& dims, const std::vector<float>& elements) {
    return Add({.dims = dims, .extent = Store(elements)});
  }
  uint32_t Output() { return Add({.argument = arguments_++, .flags = 2}); }

  template <typename Table>
  void Node(Operation operation, flatbuffers::Offset<Table> options,
            flatbuffers::Offset<wire::Bounds> bounds = {}) {
    nodes_.push_back(wire::CreateNode(fb, operation, options.Union(), bounds));
  }
  void Copy(uint32_t from, uint32_t to, uint32_t flags = 0) {
    Node(Operation::XNNCopy, wire::CreateUnary(fb, from, to, flags));
  }

  std::vector<std::byte> Finish() {
    FinishGraphBuffer(fb, CreateGraphDirect(fb, &nodes_, &values_, arguments_, &extents_));
    std::vector<std::byte> bytes;
    const auto append = [&](uint64_t number, int width) {
      for (int i = 0; i < width; ++i) bytes.push_back(static_cast<std::byte>(number >> 8 * i));
    };
    append(0, 4);
    for (char letter : std::string_view("XH00")) append(letter, 1);
    append(30, 2);
    for (uint32_t field : {30U, fb.GetSize(), 30 + fb.GetSize()}) append(field, 4);
    append(weights_.size(), 8);
    for (uint8_t byte : std::span(fb.GetBufferPointer(), fb.GetSize())) append(byte, 1);
    bytes.insert(bytes.end(), weights_.begin(), weights_.end());
    return bytes;
  }

 private:
  std::vector<flatbuffers::Offset<wire::Value>> values_;
  std::vector<flatbuffers::Offset<wire::Node>> nodes_;
  std::vector<flatbuffers::Offset<wire::Extent>> extents_ = {wire::CreateExtent(fb)};
  std::vector<std::byte> weights_;
  uint32_t arguments_ = 0;
};

Result<Payload> Read(std::span<const std::byte> bytes) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes copy, SharedBytes::CopyOf(bytes));
  return ReadPayload(copy, {}, [](int64_t) { return Status(); });
}

// The elements of all the outputs of the only node.
Result<std::vector<double>> Compute(Draft& draft) {
  BATON_ASSIGN_OR_RETURN(const Payload payload, Read(draft.Finish()));
  ir::Builder b({});
  std::vector<ir::Value> inputs;
  for (int id : payload.nodes.at(0).inputs) inputs.push_back(b.Add(payload.tensors[id].info));
  std::vector<double> all;
  for (const ir::Value& output : Lower(b, payload, payload.nodes[0], inputs)) {
    for (double element : output.Reals().value_or(std::vector<double>())) all.push_back(element);
  }
  BATON_RETURN_IF_ERROR(b.status());
  return all;
}

TEST(XnnpackPayload, MultipliesByTransposedWeightsWithListedScales) {
  Draft d;
  const std::vector<float> scales = {1, 0.5, 2};
  const uint32_t x = d.Floats({1, 2}, {1, 10});
  const uint32_t weights = d.Add({.datatype = Datatype::qcint8,
                                  .dims = {2, 3},
                                  .extent = d.Store<int8_t>({1, 2, 3, 4, 5, -6}),
                                  .scaling = wire::Scaling::ByChannel,
                                  .scales = wire::CreateByChannelDirect(d.fb, &scales, 1).Union()});
  d.Node(Operation::XNNFullyConnected,
         wire::CreateFullyConnected(d.fb, x, weights, kLeftOut, d.Output(), 1));
  EXPECT_THAT(Compute(d), test::IsOkAnd(ElementsAre(41, 26, -114)));
}

TEST(XnnpackPayload, ClampsWhatUnsignedBytesStandFor) {
  Draft d;
  const uint32_t x = d.Add({.datatype = Datatype::quint8,
                            .dims = {3},
                            .extent = d.Store<uint8_t>({0, 131, 255}),
                            .scaling = wire::Scaling::ByTensor,
                            .scales = wire::CreateByTensor(d.fb, 0.5, 128).Union()});
  const auto options = wire::CreateUnary(d.fb, x, d.Output());
  d.Node(Operation::XNNClamp, options, wire::CreateBounds(d.fb, -2, 7));
  EXPECT_THAT(Compute(d), test::IsOkAnd(ElementsAre(-2, 1.5, 7)));
}

TEST(XnnpackPayload, FindsTheMaximumOfEachColumnAndItsIndex) {
  Draft d;
  const uint32_t x = d.Floats({1, 3, 2, 1}, {1, 9, 5, 2, 7, 3});
  const uint32_t maxima = d.Output();
  d.Node(Operation::XNNArgMaxPooling2d,
         wire::CreateArgMaxPool(d.fb, 0, 0, 0, 0, 3, 1, x, maxima, d.Output()));
  EXPECT_THAT(Compute(d), test::IsOkAnd(ElementsAre(7, 9, 2, 0)));
}

TEST(XnnpackPayload, NamesWhatIsWrongWithAGraph) {
  using enum StatusCode;
  // Each has tensor 0, a constant, and tensor 1, an output.
  const struct {
    std::function<void(Draft&)> spoil;
    StatusCode code;
    std::string_view message;
  } cases[] = {
      {[](Draft& d) {
         d.Node(Operation::XNNScaledDotProductAttention, wire::CreateUnread(d.fb));
         d.Node(static_cast<Operation>(200), wire::CreateUnread(d.fb));
       },
       kUnimplemented, "lacks these nodes of XNNPACK: XNNScaledDotProductAttention, type 200"},
      {[](Draft& d) { d.Copy(0, 1, 4); }, kUnimplemented,
       "XNNPACK node 0 XNNCopy: Baton lacks its flags, 4"},
      {[](Draft& d) { d.Copy(1, 1); }, kInvalidArgument, "tensor 1 is not an input, a constant or"},
      {[](Draft& d) { d.Copy(kLeftOut, 1); }, kInvalidArgument, "is not an input, a constant or"},
      {[](Draft& d) { d.Copy(0, 7); }, kInvalidArgument, "tensor 7 does not exist"},
      {[](Draft& d) { d.Copy(0, 0); }, kInvalidArgument, "tensor 0 already has a value"},
      {[](Draft&) {}, kInvalidArgument, "tensor 1 is an output that no node writes"},
      {[](Draft& d) { d.Add({.flags = 2}); }, kInvalidArgument, "another tensor is argument 0"},
      {[](Draft& d) { d.Copy(d.Add({.flags = 1}), 1); }, kInvalidArgument, "cannot be argument 0"},
      {[](Draft& d) { d.Add({Datatype::qpint8}); }, kUnimplemented, "lacks its data type"},
      {[](Draft& d) { d.Add({Datatype::qint8}); }, kInvalidArgument, "kind that qint8 has"},
      {[](Draft& d) { d.Add({.extent = 9}); }, kInvalidArgument, "constant 9 does not exist"},
      {[](Draft& d) { d.Add({.extent = d.Extent(UINT64_MAX, 4)}); }, kInvalidArgument,
       "the payload's weights end at 4"},
      {[](Draft& d) { d.Add({.extent = d.Extent(0, 4, "w")}); }, kInvalidArgument,
       "the weights \"w\" lie in a .ptd file that is missing"},
      {[](Draft& d) { d.Floats({2}, {1}); }, kInvalidArgument,
       "XNNPACK tensor 2: it has 4 bytes, but float32 [2] takes 8"},
      {[](Draft& d) {
         const auto options = wire::CreateUnary(d.fb, 0, 1);
         d.Node(Operation::XNNClamp, options, wire::CreateBounds(d.fb, 3, 2));
       },
       kInvalidArgument, "are out of order"},
      {[](Draft& d) {
         const uint32_t rounded = d.Add({.datatype = Datatype::qdint8,
                                         .scaling = wire::Scaling::DuringRun,
                                         .scales = wire::CreateDuringRun(d.fb, 1).Union()});
         d.Copy(0, rounded);
         d.Copy(rounded, 1);
       },
       kUnimplemented, "tensor 2 is quantized during the run"},
  };
  for (const auto& [spoil, code, message] : cases) {
    Draft d;
    d.Floats({1}, {1});
    d.Output();
    spoil(d);
    EXPECT_THAT(Read(d.Finish()).status(), FailsWith(code, message));
  }
}

TEST(XnnpackPayload, RefusesEveryTruncationAndOtherVersions) {
  Draft d;
  const uint32_t x = d.Floats({1}, {1});
  d.Copy(x, d.Output());
  const std::vector<std::byte> whole = d.Finish();
  ASSERT_THAT(Read(whole).status(), test::IsOk());
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THAT(Read(std::span(whole).first(size)).status(),
                FailsWith(StatusCode::kInvalidArgument, "truncated or damaged"));
  }
  for (const auto& [offset, message] : {std::pair(7, "marked \"XH07\""), {37, "marked \"XN07\""}}) {
    std::vector<std::byte> other = whole;
    other[offset] = std::byte{'7'};
    EXPECT_THAT(Read(other).status(), FailsWith(StatusCode::kUnimplemented, message));
  }
}

TEST(XnnpackProgram, ListsItsPayloadsNodesAndReadsTheirWeightsInPlace) {
  const std::string file = test::ReadFile(test::ProgramPath("xnnpack_network.pte"));
  const SharedBytes bytes(std::as_bytes(std::span(file)), nullptr);
  ASSERT_OK_AND_ASSIGN(const Module module, Import(bytes, "the program"));
  const Graph& graph = module.graphs[0];
  std::vector<std::string> names;
  for (const FileNode& node : graph.file->nodes) names.push_back(node.op);
  EXPECT_THAT(names, ElementsAre("XNNStaticTranspose", "XNNConv2d", "XNNMaxPooling2d",
                                 "XNNStaticTranspose", "XNNStaticReshape", "XNNFullyConnected"));
  for (const Op op : {Op::kConv2D, Op::kFullyConnected}) {
    const auto layer = std::ranges::find(graph.nodes, op, &baton::Node::op);
    ASSERT_NE(layer, graph.nodes.end());
    const std::byte* weights = graph.tensors[layer->inputs[1]].constant.value().data();
    EXPECT_TRUE(weights > bytes.data() && weights < bytes.data() + bytes.size());
  }
}

}  // namespace
}  // namespace baton::executorch::xnnpack
