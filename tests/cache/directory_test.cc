#include <filesystem>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "base/mapped_file.h"
#include "runtime/interpreter_impl.h"
#include "tests/cache/fixture.h"

namespace baton::test {
namespace {

namespace fs = std::filesystem;
using ::testing::Not;

class CacheDirectory : public CacheTest {
 protected:
  CacheDirectory() { directory = folder.Path("new/cache"); }

  std::vector<std::string> entries() const { return folder.List("new/cache"); }
  std::string FirstEntry() const { return "new/cache/" + entries().at(0); }
  bool Wrote() const {
    return ::testing::Value(details, Contains(AllOf(HasSubstr("wrote"), HasSubstr("cache"))));
  }
  Cache& cache() { return Interpreter::Impl::Of(*interpreter).cache; }
};

TEST_F(CacheDirectory, AWarmLoadCompilesAndWritesNothing) {
  EXPECT_EQ(Load(), 1);
  EXPECT_TRUE(Wrote());
  EXPECT_THAT(entries(), SizeIs(1));

  EXPECT_EQ(Load(), 0);
  EXPECT_EQ(mock->restorations, 1);
  EXPECT_THAT(details, ElementsAre(HasSubstr("read mock's program of 8 nodes from the cache")));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(Invoke(), ElementsAre(8, 8));
}

TEST_F(CacheDirectory, KnowsAModelByItsContentAndADelegateByItsNameAndFingerprint) {
  Load();
  EXPECT_EQ(Load({.name = "other"}), 1);
  EXPECT_EQ(Load({.fingerprint = "driver 2"}), 1);
  path = folder.Write("renamed.tflite", ChainFile(8));
  EXPECT_EQ(Load(), 0);
  path = folder.Write("retrained.tflite", ChainFile(8, 2));
  EXPECT_EQ(Load(), 1);
  EXPECT_THAT(entries(), SizeIs(4));
}

TEST_F(CacheDirectory, RemembersWhichNodeFailedAndKeepsOnlyTheFinalPartitions) {
  const MockBehaviour faulty = {.fails_to_compile = Among({5})};
  EXPECT_GT(Load(faulty), 3);
  const std::vector<std::string> cold_warnings = warnings;
  EXPECT_THAT(entries(), SizeIs(3));  // Two programs and a decision.

  EXPECT_EQ(Load(faulty), 0);
  EXPECT_FALSE(Wrote());
  EXPECT_THAT(PartitionsOf(*interpreter),
              ElementsAre(ElementsAre(0, 1, 2, 3, 4), ElementsAre(6, 7)));
  EXPECT_THAT(warnings, AllOf(cold_warnings, Contains(HasSubstr("error 1002"))));
  EXPECT_THAT(Invoke(), ElementsAre(8, 8));
}

TEST_F(CacheDirectory, AWarmLoadCompilesNothingWhateverFailedOrWasSplit) {
  for (int max_nodes : {1, 2, 3, 7}) {
    for (int faulty = 0; faulty <= 8; ++faulty) {
      const MockBehaviour behaviour = {.fingerprint = Text(max_nodes, " ", faulty),
                                       .fails_to_compile = Among({faulty}),
                                       .max_nodes = max_nodes};
      SCOPED_TRACE(behaviour.fingerprint);
      EXPECT_GT(Load(behaviour), 1);
      const auto cold = PartitionsOf(*interpreter);
      EXPECT_EQ(Load(behaviour), 0);
      EXPECT_FALSE(Wrote());
      EXPECT_EQ(PartitionsOf(*interpreter), cold);
    }
  }
}

TEST_F(CacheDirectory, KeepsWhatAResizeCompiles) {
  for (int compilations : {2, 0}) {
    Load();
    ASSERT_THAT(interpreter->Resize({{0, {3}}}), IsOk());
    EXPECT_EQ(mock->compilations, compilations);
    EXPECT_THAT(Invoke(), ElementsAre(8, 8, 8));
  }
}

TEST_F(CacheDirectory, KeepsAProgramSharedFromAnotherInterpreterOnce) {
  const std::string wanted = std::exchange(directory, "");
  Load();
  directory = wanted;
  ASSERT_TRUE(Interpreter::Create(*model, Options({mock})).ok());
  EXPECT_TRUE(Wrote());
  ASSERT_TRUE(Interpreter::Create(*model, Options({mock})).ok());
  EXPECT_FALSE(Wrote());
  EXPECT_EQ(mock->compilations, 1);
  EXPECT_EQ(Load(), 0);
}

TEST_F(CacheDirectory, SilentlyLeavesOutWhatCannotBeSaved) {
  Load({.can_save = false});
  EXPECT_THAT(entries(), IsEmpty());
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(CacheDirectory, IsNotUsedForAModelWithoutAFile) {
  GraphBuilder b;
  const TensorId x = b.Input({2});
  ASSERT_TRUE(MakeInterpreter(b.Build({b.Add(Op::kAdd, {x, x})}), Options({Mock()})).ok());
  EXPECT_FALSE(fs::exists(directory));
}

TEST_F(CacheDirectory, ReplacesAProgramThatNoLongerWorks) {
  Load();
  for (const MockBehaviour& behaviour :
       {MockBehaviour{.refuses_to_restore = true}, {.restores_what_fails_to_instantiate = true}}) {
    EXPECT_EQ(Load(behaviour), 1);
    EXPECT_TRUE(Wrote());
    EXPECT_THAT(PartitionsOf(*interpreter), ElementsAre(SizeIs(8)));
    EXPECT_THAT(warnings, IsEmpty());
  }
}

TEST_F(CacheDirectory, ReplacesAProgramAfterAnyCorruptionOrTruncation) {
  Load();
  const std::string name = FirstEntry();
  const std::string intact = ReadFile(folder.Path(name));
  for (size_t i = 0; i < intact.size(); ++i) {
    SCOPED_TRACE(i);
    for (const std::string& damaged : {WithByteFlipped(intact, i), intact.substr(0, i)}) {
      folder.Write(name, damaged);
      const bool is_padding = Load() == 0;
      ASSERT_TRUE(!is_padding || (damaged.size() == intact.size() && intact[i] == 0));
      ASSERT_EQ(ReadFile(folder.Path(name)), is_padding ? damaged : intact);
      // The checksum has to catch it, since a real delegate might not.
      ASSERT_THAT(details, Not(Contains(HasSubstr("another program"))));
      ASSERT_THAT(warnings, IsEmpty());
      ASSERT_THAT(Invoke(), ElementsAre(8, 8));
    }
  }
}

TEST_F(CacheDirectory, NeverRecallsADamagedDecision) {
  const Exclusions answer = {{{0, 0, 3}, "node \"a\\b\" is wrong"}, {{0}, "it is slow"}};
  const MockBehaviour unsaved = {.can_save = false};
  Load(unsaved);
  cache().Remember({1, 2}, answer);
  Load(unsaved);
  ASSERT_EQ(cache().Recall({1, 2}), answer);

  const std::string name = FirstEntry();
  const std::string intact = ReadFile(folder.Path(name));
  for (size_t i = 0; i < intact.size(); ++i) {
    for (const std::string& damaged : {WithByteFlipped(intact, i), intact.substr(0, i)}) {
      folder.Write(name, damaged);
      Load(unsaved);
      ASSERT_EQ(cache().Recall({1, 2}).value_or(answer), answer) << i;
    }
  }
}

TEST_F(CacheDirectory, IgnoresADecisionAboutWhatDoesNotExist) {
  for (const Assignment where :
       {Assignment{1}, {-1}, {0, 1, 0}, {0, 0, 8}, {0, 0, -2}, {0, -1, 0}}) {
    Load();
    cache().Remember({1, 2}, {{where, "no"}});
    Load();
    EXPECT_EQ(cache().Recall({1, 2}), std::nullopt);
  }
}

TEST_F(CacheDirectory, DropsControlCodesFromAReason) {
  Load();
  cache().Remember({1, 2}, {{{0}, "a\x1b[2J"}});
  Load();
  EXPECT_EQ(cache().Recall({1, 2}), (Exclusions{{{0}, "a [2J"}}));
}

TEST_F(CacheDirectory, ReplacesAnEntryThatIsUnderAnothersName) {
  Load();
  const std::string other = ReadFile(folder.Path(FirstEntry()));
  fs::remove_all(directory);
  Load({.fingerprint = "driver 2"});
  folder.Write(FirstEntry(), other);
  EXPECT_EQ(Load({.fingerprint = "driver 2"}), 1);
  EXPECT_EQ(Load({.fingerprint = "driver 2"}), 0);
}

TEST_F(CacheDirectory, ReplacesALinkAndNotItsTarget) {
  Load();
  const std::string entry = folder.Path(FirstEntry());
  fs::remove(entry);
  fs::create_symlink(folder.Write("notes", "mine"), entry);
  EXPECT_EQ(Load(), 1);
  EXPECT_EQ(ReadFile(folder.Path("notes")), "mine");
  EXPECT_EQ(Load(), 0);
}

TEST_F(CacheDirectory, LeavesAReaderTheEntryThatItMapped) {
  Load();
  const std::string entry = folder.Write(FirstEntry(), "half-written");
  ASSERT_OK_AND_ASSIGN(const SharedBytes mapped, MapFile(entry));
  EXPECT_EQ(Load(), 1);
  EXPECT_EQ(AsText(mapped.span()), "half-written");
  EXPECT_EQ(Load(), 0);
}

TEST_F(CacheDirectory, MayBeDeletedWhileItIsInUse) {
  Load();
  Load();
  fs::remove_all(directory);
  EXPECT_THAT(Invoke(), ElementsAre(8, 8));
  ASSERT_THAT(interpreter->Resize({{0, {3}}}), IsOk());
  EXPECT_THAT(entries(), SizeIs(1));
}

TEST_F(CacheDirectory, WarnsOnceIfItCannotBeWritten) {
  directory = folder.Write("file", "") + "/cache";
  Load({.max_nodes = 2});
  ASSERT_THAT(interpreter->Resize({{0, {3}}}), IsOk());
  EXPECT_THAT(Invoke(), ElementsAre(8, 8, 8));
  EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr(directory), HasSubstr("Not a directory"))));
}

TEST_F(CacheDirectory, ConcurrentWritersNeverShowPartOfAnEntry) {
  const auto load = [this] {
    const auto log = [](LogLevel level, std::string_view message) {
      EXPECT_EQ(level, LogLevel::kDetail) << message;
      EXPECT_THAT(std::string(message), Not(HasSubstr(", which is ")));
    };
    for (int round = 0; round < 25; ++round) {
      // It replaces every entry that it reads.
      const Delegate rewriter = Mock({.max_nodes = 4, .refuses_to_restore = true});
      ASSERT_OK_AND_ASSIGN(const Model own, Model::FromFile(path));
      const InterpreterOptions options = {
          .delegates = {rewriter}, .threads = 1, .log = log, .cache_directory = directory};
      EXPECT_TRUE(Interpreter::Create(own, options).ok());
    }
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(load);
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(entries(), SizeIs(3));  // Two halves and the decision to split.
  EXPECT_EQ(Load({.max_nodes = 4}), 0);
}

}  // namespace
}  // namespace baton::test
