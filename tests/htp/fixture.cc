#include "tests/htp/fixture.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <utility>

#include "delegates/htp/executor/executor.h"
#include "inspect/elements.h"

namespace baton::test {
namespace {

class ShufflingTransport final : public htp::Transport {
 public:
  ShufflingTransport(const SharedBytes& binary, uint64_t seed)
      : random_(seed),
        header_(htp::ReadAs<htp::Header>(binary.data())),
        vtcm_(header_.vtcm_bytes),
        ddr_(header_.ddr_bytes),
        machine_(reinterpret_cast<const uint8_t*>(binary.data()), vtcm_.data(), ddr_.data(),
                 htp::HostInstructionSets().front().kernels) {
    random_.Fill(std::as_writable_bytes(std::span(vtcm_)));
    random_.Fill(std::as_writable_bytes(std::span(ddr_)));
  }

  std::byte* memory() override { return reinterpret_cast<std::byte*>(ddr_.data()); }

  Status Run(Range commands, ThreadPool& /*threads*/,
             const std::atomic<bool>& /*cancelled*/) override {
    std::vector<int64_t> wave;
    for (int64_t index = commands.begin; index < commands.end; ++index) {
      wave.push_back(index);
      std::swap(wave.back(), wave[random_.Int(0, std::ssize(wave) - 1)]);
      if (machine_.command(index).ends_wave == 0 && index + 1 < commands.end) continue;
      for (int64_t command : std::exchange(wave, {})) machine_.Run(command);
    }
    return {};
  }

 private:
  Random random_;
  htp::Header header_;
  std::vector<uint8_t> vtcm_;
  std::vector<uint8_t> ddr_;
  htp::Machine machine_;
};

Result<Interpreter> RunLike(const Model& model, const Interpreter& source, const Delegate& delegate,
                            int threads = 1) {
  Result<Interpreter> interpreter =
      Interpreter::Create(model, {{delegate}, threads, /*allow_fallback=*/false});
  if (!interpreter.ok()) return interpreter;
  for (int i = 0; i < source.input_count(); ++i) {
    SetInput(*interpreter, i, source.input(i).type(), source.input(i).bytes());
  }
  if (const Status status = interpreter->Invoke(); !status.ok()) return status;
  return interpreter;
}

void ExpectWithin(const Interpreter& got, const Interpreter& wanted, const Graph& graph,
                  int steps) {
  for (int k = 0; k < got.output_count(); ++k) {
    const Elements a = Elements(got.output(k)).Stored();
    const Elements b = Elements(wanted.output(k)).Stored();
    ASSERT_EQ(a.size(), b.size());
    double tolerance = Elements(wanted.output(k)).quantized() ? steps : 0;
    // A float is some step's multiple, and the coarsest step in the graph bounds that one.
    for (const TensorInfo& tensor : graph.tensors) {
      if (b.integral() || tensor.constant || tensor.quantization.empty()) continue;
      tolerance = std::max(tolerance, steps * 1.001 * tensor.quantization.scale());
    }
    for (int64_t i = 0; i < a.size(); ++i) {
      if (std::abs(a.Get(i) - b.Get(i)) <= tolerance) continue;
      FAIL() << "element " << i << " of output " << k << ", " << Text(Shape(got.output(k).shape()))
             << ", is " << a.Get(i) << ", not " << b.Get(i);
    }
  }
}

void ExpectSameOnHexagon(const Model& model, const Interpreter& host, const Graph& graph,
                         const htp::Options& options) {
  SCOPED_TRACE("hexagon");
  const htp::Connector* connect = HexagonConnector();
  if (connect == nullptr) return;
  ASSERT_OK_AND_ASSIGN(const Interpreter got,
                       RunLike(model, host, htp::MakeDelegate(options, "test", *connect)));
  ExpectWithin(got, host, graph, 0);
}

}  // namespace

htp::Connector Shuffling(uint64_t seed) {
  return [seed](const SharedBytes& binary) -> Result<std::unique_ptr<htp::Transport>> {
    return std::make_unique<ShufflingTransport>(binary, seed);
  };
}

const htp::Connector* HexagonConnector() {
  // One for all tests, which so share a process.
  static const Result<htp::Connector> connect = htp::OnHexagon();
  if (connect.ok()) return &*connect;
  if (std::getenv("BATON_TEST_NEEDS_HEXAGON") != nullptr) {
    ADD_FAILURE() << connect.status().message();
  }
  return nullptr;
}

DataType AnyQuantizedType(Random& random) {
  return random.Pick({DataType::kInt8, DataType::kUint8, DataType::kInt16});
}

std::string HtpRefusals(const Graph& graph, const htp::Options& options) {
  const Delegate delegate = htp::MakeDelegate(options, "test", Shuffling(0));
  return std::string(
      MakeInterpreter(graph, {{delegate}, 1, /*allow_fallback=*/false}).status().message());
}

void CheckOnHtp(const Graph& graph, Random& random, int steps) {
  SCOPED_TRACE(Describe(graph));
  ASSERT_OK_AND_ASSIGN(const Model model, MakeModel(graph));
  ASSERT_OK_AND_ASSIGN(Interpreter reference,
                       Interpreter::Create(model, {{ReferenceDelegate()}, 1}));
  for (int i = 0; i < reference.input_count(); ++i) {
    FillElements(random, reference.input(i).type(), reference.input(i).bytes());
  }
  ASSERT_THAT(reference.Invoke(), IsOk());

  std::optional<Interpreter> first;
  for (const htp::InstructionSet& set : htp::HostInstructionSets()) {
    SCOPED_TRACE(set.name);
    ASSERT_OK_AND_ASSIGN(
        Interpreter got,
        RunLike(model, reference, htp::MakeDelegate({}, "test", htp::OnHost(set.kernels)),
                first ? 1 : 2));
    ExpectWithin(got, first ? *first : reference, graph, first ? 0 : steps);
    if (!first) first = std::move(got);
  }
  for (int level : {random.Int(0, 2), 3}) {
    // It grows until the smallest tiles fit.
    htp::Options options = {random.Int(2, 16) << 10, static_cast<htp::Level>(level)};
    const auto run = [&] {
      return RunLike(model, reference, htp::MakeDelegate(options, "test", Shuffling(level)));
    };
    Result<Interpreter> got = run();
    while (got.status().message().find("of VTCM") != std::string::npos) {
      options.vtcm_bytes *= 2;
      got = run();
    }
    SCOPED_TRACE(Text("level ", level, " with ", options.vtcm_bytes, " bytes of VTCM"));
    ASSERT_THAT(got.status(), IsOk());
    ExpectWithin(*got, *first, graph, 0);
    if (level < 3) continue;
    // Emulation is slow, so it gets either small tiles or large ones.
    ExpectSameOnHexagon(model, *first, graph, random.OneIn(2) ? options : htp::Options());
  }
}

}  // namespace baton::test
