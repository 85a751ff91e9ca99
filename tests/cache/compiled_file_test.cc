#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "baton/compile.h"
#include "runtime/cache/frame.h"
#include "runtime/model_impl.h"
#include "schema/compiled_file_generated.h"
#include "tests/cache/fixture.h"

namespace baton::test {
namespace {

using ::testing::AnyOf;

constexpr size_t kVersionOffset = 8;

class CompiledFileTest : public CacheTest {
 protected:
  // Later loads read what it wrote. Returns how many partitions that has.
  int Write() {
    path = folder.Path("model.baton");
    const Result<CompiledFileSummary> summary = WriteCompiledFile(*interpreter, path);
    EXPECT_THAT(summary.status(), IsOk());
    if (!summary.ok()) return -1;
    EXPECT_EQ(summary->bytes, std::ssize(ReadFile(path)));
    return summary->partitions;
  }

  // Its header matches its checksum, whatever is in it.
  void WriteForged(const FrameWriter& writer) {
    ASSERT_THAT(writer.Finish({"BATONCMP", 1})->WriteTo(path, DraftFile::Kind::kDisposable),
                IsOk());
  }
};

TEST_F(CompiledFileTest, HoldsProgramsAndDecisions) {
  const MockBehaviour faulty = {.fails_to_compile = Among({5}), .max_nodes = 3};
  Load(faulty);
  EXPECT_EQ(Write(), 3);
  EXPECT_EQ(Load(faulty), 0);
  EXPECT_EQ(mock->restorations, 3);
  EXPECT_THAT(Invoke(), ElementsAre(8, 8));
}

TEST_F(CompiledFileTest, HoldsEverySignatureAndShapeThatWasPrepared) {
  TfliteWriter writer;
  AddChain(writer, "short", 2);
  writer.StartSubgraph();
  AddChain(writer, "long", 5);
  path = folder.Write("two.tflite", AsText(writer.Finish()));
  for (int compilations : {3, 0}) {
    Load();
    ASSERT_THAT(interpreter->Resize({{0, {3}}}), IsOk());
    ASSERT_THAT(interpreter->SelectSignature("long"), IsOk());
    EXPECT_EQ(mock->compilations, compilations);
    EXPECT_EQ(Write(), 3);
    EXPECT_THAT(Invoke(), ElementsAre(5, 5));
  }
}

TEST_F(CompiledFileTest, CompilingItOntoItselfChangesNothing) {
  const MockBehaviour faulty = {.fails_to_compile = Among({5})};
  Load(faulty);
  Write();
  const std::string first = ReadFile(path);
  Load(faulty);
  Write();
  EXPECT_EQ(ReadFile(path), first);
  EXPECT_THAT(Invoke(), ElementsAre(8, 8));
}

TEST_F(CompiledFileTest, ItsModelIsUsedInPlace) {
  Load();
  Write();
  const std::string file = ReadFile(path);
  ASSERT_OK_AND_ASSIGN(const SharedBytes aligned,
                       SharedBytes::CopyOf(std::as_bytes(std::span(file))));
  ASSERT_OK_AND_ASSIGN(const Model loaded, Model::FromBuffer(aligned.span()));
  const Model::Impl& impl = Model::Impl::Of(loaded);
  const size_t offset = file.find(ChainFile(8));
  EXPECT_EQ(offset % kAlignment, 0);
  EXPECT_EQ(impl.file.data(), aligned.data() + offset);
  const auto addend = impl.module.graphs[0].tensors[1].constant->data() - impl.file.data();
  EXPECT_TRUE(addend > 0 && addend < impl.file.size());
}

TEST_F(CompiledFileTest, OpensFromABufferOrADescriptorAtAnyOffset) {
  Load();
  Write();
  const std::string shifted = "x" + ReadFile(path);
  const int descriptor = open(folder.Write("archive", shifted).c_str(), O_RDONLY | O_CLOEXEC);
  for (const Result<Model>& loaded :
       {Model::FromBuffer(std::as_bytes(std::span(shifted)).subspan(1)),
        Model::FromDescriptor(descriptor, 1, std::ssize(shifted) - 1)}) {
    ASSERT_THAT(loaded.status(), IsOk());
    const auto fresh = Mock();
    ASSERT_TRUE(Interpreter::Create(*loaded, Options({fresh})).ok());
    EXPECT_EQ(fresh->compilations, 0);
    EXPECT_EQ(fresh->restorations, 1);
  }
  close(descriptor);
}

TEST_F(CompiledFileTest, CompilesAgainWhatDoesNotSuitAndCachesThat) {
  Load();
  Write();
  directory = folder.Path("cache");
  EXPECT_EQ(Load(), 0);
  EXPECT_THAT(folder.List("cache"), IsEmpty());

  EXPECT_EQ(Load({.fingerprint = "driver 2"}), 1);
  EXPECT_THAT(details, Contains(HasSubstr("no cache entry suits")));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(Load({.fingerprint = "driver 2"}), 0);
}

TEST_F(CompiledFileTest, WarnsOnceOfPartitionsForDelegatesThatWereNotChosen) {
  Load({.name = "npu", .max_nodes = 2});
  Write();
  Load({.name = "npu", .max_nodes = 2});
  EXPECT_THAT(warnings, IsEmpty());

  ASSERT_OK_AND_ASSIGN(interpreter, Interpreter::Create(*model, Options({})));
  ASSERT_THAT(interpreter->Resize({{0, {3}}}), IsOk());
  EXPECT_THAT(warnings, ElementsAre(::testing::EndsWith("were not chosen: \"npu\"")));
  EXPECT_THAT(Invoke(), ElementsAre(8, 8, 8));
}

TEST_F(CompiledFileTest, WarnsOfPartitionsThatCannotBeSaved) {
  Load({.can_save = false});
  EXPECT_EQ(Write(), 0);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("mock's partitions cannot be saved")));
  EXPECT_EQ(Load(), 1);
}

TEST_F(CompiledFileTest, FailsIfItCannotBeWritten) {
  Load();
  EXPECT_THAT(WriteCompiledFile(*interpreter, path + "/model.baton").status(),
              FailsWith(StatusCode::kIoError, "cannot write " + path));
}

TEST_F(CompiledFileTest, ALaterFormatIsAnError) {
  Load();
  Write();
  std::string file = ReadFile(path);
  file[kVersionOffset] = 2;
  path = folder.Write("later.baton", file);
  EXPECT_THAT(TryToLoad(), FailsWith(StatusCode::kUnimplemented,
                                     "later.baton is a compiled file that has format version 2"));
}

TEST_F(CompiledFileTest, AnyDamageIsAnErrorInTheModelAndAWarningInAnEntry) {
  const std::string original = ChainFile(1);
  path = folder.Write("small.tflite", original);
  Load();
  Write();
  const std::string intact = ReadFile(path);
  const size_t model_start = intact.find(original);
  const size_t model_end = model_start + original.size();
  const size_t entry_version = intact.find("BATONENT") + kVersionOffset;
  for (size_t i = 0; i < intact.size(); ++i) {
    for (const std::string& damaged : {WithByteFlipped(intact, i), intact.substr(0, i)}) {
      SCOPED_TRACE(Text("byte ", i, " of ", damaged.size()));
      const bool is_whole = damaged.size() == intact.size();
      path = folder.Write("damaged.baton", damaged);
      const Status status = TryToLoad();
      if (is_whole && i >= model_start && i < model_end) {
        ASSERT_THAT(status, FailsWith(StatusCode::kInvalidArgument, "its model does not match"));
      } else if (!status.ok()) {
        ASSERT_LT(i, model_end);
        ASSERT_THAT(std::string(status.message()), HasSubstr(path));
      } else if (mock->compilations == 0) {
        ASSERT_TRUE(is_whole && intact[i] == 0) << "only padding may change";
      } else if (!is_whole || i < entry_version || i >= entry_version + sizeof(uint32_t)) {
        ASSERT_GE(i, model_end);
        ASSERT_THAT(warnings, ElementsAre(AnyOf(HasSubstr("damaged"), HasSubstr("truncated"))));
      }
      if (status.ok()) {
        ASSERT_THAT(Invoke(), ElementsAre(1, 1));
      }
    }
  }
}

TEST_F(CompiledFileTest, ChecksAHeaderThatMatchesItsChecksum) {
  for (const auto& [offset, size] :
       {std::pair<uint64_t, uint64_t>{1, UINT64_MAX}, {UINT64_MAX, 2}}) {
    FrameWriter writer;
    writer.AddBlob(Pieces(SharedBytes(*Buffer::Allocate(100))));
    const cache_wire::Extent extent(offset, size);
    const cache_wire::Digest digest;
    const std::vector<flatbuffers::Offset<cache_wire::Listing>> none;
    writer.header().Finish(
        cache_wire::CreateContentsDirect(writer.header(), &extent, &digest, &none));
    WriteForged(writer);
    EXPECT_THAT(TryToLoad(), FailsWith(StatusCode::kInvalidArgument, "truncated: its model takes"));
  }
  FrameWriter writer;
  writer.header().Finish(writer.header().CreateString("not a table"));
  WriteForged(writer);
  EXPECT_THAT(TryToLoad(), FailsWith(StatusCode::kInvalidArgument, "its header is malformed"));
}

TEST_F(CompiledFileTest, RefusesDataFilesThatShareTheirBytes) {
  FrameWriter writer;
  flatbuffers::FlatBufferBuilder& header = writer.header();
  const SharedBytes data(*Buffer::Allocate(10'000));
  const cache_wire::Extent extent = writer.AddBlob(Pieces(data));
  const cache_wire::Digest digest = ToWire(Digest::Of(data.span()));
  const std::vector sides(2, cache_wire::CreateSideFileDirect(header, "data", &extent, &digest));
  const std::vector<flatbuffers::Offset<cache_wire::Listing>> none;
  header.Finish(cache_wire::CreateContentsDirect(header, &extent, &digest, &none, &sides));
  WriteForged(writer);
  EXPECT_THAT(TryToLoad(), FailsWith(StatusCode::kInvalidArgument, "its data files overlap"));
}

// ChainFile(2), with a program of a delegate called "mock" for node 0, and the decision that node 1
// fails to compile. The file must never be written again.
TEST_F(CompiledFileTest, OneOfTheFirstReleaseStillOpens) {
  path = BATON_SOURCE_DIR "/tests/cache/version_1.baton";
  Load();
  EXPECT_THAT(Invoke(), ElementsAre(2, 2));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(Model::Impl::Of(*model).compiled->listings, SizeIs(2));
}

}  // namespace
}  // namespace baton::test
