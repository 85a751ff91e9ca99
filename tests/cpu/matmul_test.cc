#include "graph/ops/matmul.h"

#include "tests/cpu/comparison.h"

namespace baton::test {
namespace {

// int8 or int4, with `scales` scales.
TensorId IntegerWeights(Sketch& s, const Shape& shape, int64_t scales, int axis, int block_size = 0,
                        int largest_zero = 0) {
  const DataType type = s.random().Pick({DataType::kInt8, DataType::kInt4});
  Quantization table = {{}, std::vector<int32_t>(scales), axis, block_size};
  const float step = type == DataType::kInt8 ? 1e-3F : 16e-3F;
  for (int64_t i = 0; i < scales; ++i) table.scales.push_back(s.random().Real(0.5F, 1) * step);
  if (largest_zero > 0) {
    for (int32_t& zero : table.zero_points) zero = s.random().Int(-largest_zero, largest_zero);
  }
  std::vector<std::byte> bytes(StorageBytes(type, shape.elements()));
  s.random().Fill(bytes);
  return s.builder().Constant(shape, {type, table}, bytes);
}

class MatMul : public Comparison {
 protected:
  static void CheckProduct(Sketch& s, Shape a, Shape b, MatMulSize size) {
    const BatchMatMulAttributes matmul = {s.random().OneIn(3), s.random().OneIn(2)};
    const auto append = [](Shape& shape, int64_t rows, int64_t columns, bool transposed) {
      shape.push_back(transposed ? columns : rows);
      shape.push_back(transposed ? rows : columns);
    };
    append(a, size.rows, size.depth, matmul.transpose_a);
    append(b, size.depth, size.columns, matmul.transpose_b);
    const TensorId x = s.Input(a);
    const TensorId y = s.random().OneIn(3) ? s.Constant(b) : s.Input(b);
    Encoding output = s.AnyEncoding();
    if (!s.is_float()) output.quantization.scales[0] *= 4 + static_cast<float>(size.depth);
    Check(s, {s.builder().Add(Op::kBatchMatmul, {x, y}, matmul, output)}, {"BATCH_MATMUL: matmul"});
  }

  static DataType AnyType(Random& random) {
    return random.Pick({DataType::kFloat32, DataType::kInt8});
  }
};
BATON_ON_EACH_KERNEL_SET(MatMul);

TEST_P(MatMul, BroadcastsBatchesAndTransposes) {
  ForEachSeed(60, [](Random& random) {
    Sketch s(random, AnyType(random));
    const auto batch = [&] { return random.Pick<Shape>({{}, {1}, {3}, {2, 1}, {2, 3}}); };
    const Shape a = batch();
    CheckProduct(s, a, batch(), {random.Int(1, 14), random.Int(1, 40), s.AnyChannels()});
  });
}

TEST_P(MatMul, CutsLargeProductsIntoBandsAndBlocks) {
  ForEachSeed(4, [](Random& random) {
    Sketch s(random, AnyType(random));
    CheckProduct(s, {}, {}, {110, 70, 30});
    Sketch wide(random, AnyType(random));
    CheckProduct(wide, {2}, {2}, {2, 601, 290});
  });
}

// Depths that are whole groups are packed in tiles, and others a group at a time.
TEST_P(MatMul, PacksAComputedOperandOfAnyDepthEitherWayUp) {
  ForEachSeed(1, [](Random& random) {
    for (int depth : {2, 4, 8, 16, 35, 38, 68}) {
      for (bool transposed : {false, true}) {
        Sketch s(random, DataType::kInt8);
        const int64_t columns = random.Int(17, 90);
        const TensorId b = s.Input(transposed ? Shape{columns, depth} : Shape{depth, columns});
        const BatchMatMulAttributes matmul = {false, transposed};
        Check(s, {s.builder().Add(Op::kBatchMatmul, {s.Input({2, depth}), b}, matmul, Int8(1, 0))},
              {"BATCH_MATMUL: matmul"});
      }
    }
  });
}

TEST_P(MatMul, PacksTiedWeightsOnceForEachOrientation) {
  ForEachSeed(6, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const TensorId w = random.OneIn(2) ? s.Constant({4, 1}) : IntegerWeights(s, {4, 1}, 1, 0);
    const TensorId down = s.Add(Op::kBatchMatmul, {s.Input({2, 4}), w});
    const TensorId up =
        s.Add(Op::kBatchMatmul, {s.Input({2, 1}), w}, BatchMatMulAttributes{false, true});
    EXPECT_EQ(Compare(s, {down, up}).size(), 2U);
  });
}

TEST_P(MatMul, TakesWeightsThatAreStoredAsFloat16) {
  ForEachSeed(1, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const std::vector<uint16_t> halves = {0x3c00, 0xc000};
    const TensorId stored =
        s.builder().Constant({2, 1}, {DataType::kFloat16}, std::as_bytes(std::span(halves)));
    Check(s, {s.Add(Op::kBatchMatmul, {s.Input({3, 2}), s.Add(Op::kDequantize, {stored})})},
          {"BATCH_MATMUL: matmul"});
  });
}

TEST_P(MatMul, TakesAFullyConnectedLayerWhoseWeightsAreComputed) {
  ForEachSeed(20, [](Random& random) {
    Sketch s(random);
    const int64_t depth = random.Int(1, 9);
    const int64_t outputs = s.AnyChannels();
    const TensorId x = s.Input({random.Int(1, 9), depth});
    const TensorId weights = s.Input({outputs, depth});
    const TensorId bias = s.is_float() ? s.Input({outputs})
                                       : s.builder().Indices(std::vector<int32_t>(outputs, -700));
    Check(s,
          {s.Add(Op::kFullyConnected, {x, weights, bias},
                 FullyConnectedAttributes{false, s.AnyActivation()})},
          {"FULLY_CONNECTED: matmul"});
  });
}

TEST_P(MatMul, HybridRowsByWeightsOfEachKindOfScale) {
  ForEachSeed(60, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const int block_size = random.Pick({0, 0, 2, 6, 32});
    const int64_t blocks = random.Int(1, 4);
    const int64_t depth = block_size == 0 ? random.Int(1, 90) : block_size * blocks;
    const int64_t outputs = s.AnyChannels();
    const int64_t scales = block_size != 0 ? outputs * blocks : random.Pick<int64_t>({1, outputs});
    const TensorId x = s.Input({random.Pick({1, random.Int(2, 9), 70}), depth});
    const TensorId weights = IntegerWeights(s, {outputs, depth}, scales, 0, block_size);
    const FullyConnectedAttributes dense = {false, s.AnyActivation(), random.OneIn(2)};
    Check(s, {s.Add(Op::kFullyConnected, {x, weights, s.Constant({outputs})}, dense)},
          {"FULLY_CONNECTED: hybrid gemm"});
  });
}

TEST_P(MatMul, HybridRowsWithOneScaleByWeightsWithZeroPoints) {
  ForEachSeed(16, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const int64_t depth = random.Int(1, 90);
    const int64_t outputs = s.AnyChannels();
    const TensorId x = s.Input({random.Pick({1, random.Int(2, 9), 70}), depth});
    const TensorId weights =
        IntegerWeights(s, {outputs, depth}, random.Pick<int64_t>({1, outputs}), 0, 0, 7);
    const FullyConnectedAttributes dense = {.asymmetric_inputs = !random.OneIn(4),
                                            .one_input_scale = !random.OneIn(4)};
    Check(s, {s.Add(Op::kFullyConnected, {x, weights}, dense)}, {"FULLY_CONNECTED: hybrid gemm"});
  });
}

// ONNX's uint8 activations by int8 weights become uint8 weights whose zero points are all 128.
TEST_P(MatMul, ProductsWithAScaleForEachChannelAndOneZeroPoint) {
  ForEachSeed(2, [](Random& random) {
    for (const auto& [type, zero] : {std::pair{DataType::kUint8, 128}, {DataType::kInt8, -9}}) {
      Sketch s(random, type);
      const auto weights = [&, encoding = Encoding{type, {{}, std::vector(5, zero)}}](
                               const Shape& shape, int axis) {
        Encoding own = encoding;
        own.quantization.axis = axis;
        for (int c = 0; c < 5; ++c) own.quantization.scales.push_back(random.Real(1e-3F, 2e-3F));
        std::vector<std::byte> bytes(shape.elements());
        random.Fill(bytes);
        return s.builder().Constant(shape, own, bytes);
      };
      const TensorId x = s.Input({1, 4, 6, 5});
      const ConvAttributes same = {.padding = Padding::kSame};
      Check(s,
            {s.Add(Op::kConv2D, {x, weights({5, 3, 3, 5}, 0)}, same),
             s.Add(Op::kDepthwiseConv2D, {x, weights({1, 3, 3, 5}, 3)}, same),
             s.Add(Op::kTransposeConv,
                   {x, weights({5, 3, 3, 5}, 0), kNoTensor, s.builder().Indices({1, 8, 12, 5})},
                   ConvAttributes{Padding::kSame, {2, 2}}),
             s.Add(Op::kFullyConnected, {x, weights({5, 5}, 0)})},
            {"CONV_2D: gemm", "DEPTHWISE_CONV_2D: depthwise", "TRANSPOSE_CONV: phased gemm",
             "FULLY_CONNECTED: gemm"});
    }
  });
}

TEST_P(MatMul, HybridBatchesByOneMatrix) {
  ForEachSeed(15, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const BatchMatMulAttributes matmul = {false, random.OneIn(2), random.OneIn(2)};
    const Shape shape = {random.Int(1, 40), random.Int(1, 40)};
    const TensorId x = s.Input({2, random.Int(1, 5), shape[matmul.transpose_b ? 1 : 0]});
    Check(s, {s.Add(Op::kBatchMatmul, {x, IntegerWeights(s, shape, 1, 0)}, matmul)},
          {"BATCH_MATMUL: hybrid gemm"});
  });
}

TEST_P(MatMul, ConvolutionsWithNarrowerWeightsThanInputs) {
  ForEachSeed(40, [](Random& random) {
    Sketch s(random, AnyType(random));
    const bool depthwise = random.OneIn(2);
    const int64_t inputs = random.Int(1, 12);
    const int64_t outputs = depthwise ? inputs : s.AnyChannels();
    const TensorId x = s.Pad(s.Image(inputs), {0, 0, 1, 2, 0, 1, 0, 0});
    const TensorId weights = IntegerWeights(s, {depthwise ? 1 : outputs, 3, 2, inputs},
                                            random.Pick<int64_t>({1, outputs}), depthwise ? 3 : 0);
    const Op op = depthwise ? Op::kDepthwiseConv2D : Op::kConv2D;
    Check(s, {s.Add(op, {x, weights}, ConvAttributes{.padding = Padding::kSame})},
          {depthwise ? "PAD DEPTHWISE_CONV_2D: depthwise" : "PAD CONV_2D: gemm"});
  });
}

}  // namespace
}  // namespace baton::test
