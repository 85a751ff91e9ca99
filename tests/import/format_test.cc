#include <string>
#include <string_view>

#include "import/import.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using namespace std::string_view_literals;
using enum StatusCode;

Status ImportText(std::string_view content) {
  return Import(SharedBytes(std::as_bytes(std::span(content)), nullptr), "m.tflite").status();
}

TEST(Format, NamesAnEmptyFile) {
  EXPECT_THAT(Import({}, "m.tflite"), FailsWith(kInvalidArgument, "m.tflite is empty"));
}

TEST(Format, CallsAFileThatEndsInsideItsHeaderTruncated) {
  EXPECT_THAT(ImportText("\x1c\0\0\0TF"sv), FailsWith(kInvalidArgument, "m.tflite is truncated"));
  EXPECT_THAT(ImportText("\x1c\0\0\0TFL3"sv),
              FailsWith(kInvalidArgument, "m.tflite: the file is truncated or damaged"));
}

TEST(Format, NamesWhatPeoplePassInPlaceOfAModel) {
  const std::pair<std::string_view, std::string_view> files[] = {
      {"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a", "run `git lfs pull`"},
      {"\n\n<!DOCTYPE html>\n<html>", "is an HTML page"},
      {"<html><body>404", "is an HTML page"},
      {"PK\x03\x04\x14\0\0\0"sv, "is a ZIP archive"},
      {"\uFEFF<?xml version='1.0'?>\n<HTML>", "is an HTML page"},
      {"\0\0PK\x03\x04 pose.tflite mean.npy"sv, "is a ZIP archive"},
      {"PK\x03\x04 best/data.pkl", "is a PyTorch checkpoint"},
      {"PK\x03\x04 arr_0.npy", "(.npz)"},
      {"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9", "is a PyTorch checkpoint"},
      {"\x80\x04\x95\x10\0\0\0\0"sv, "is a Python pickle"},
      {"\x40\0\0\0\0\0\0\0{\"w\":"sv, "is a safetensors file"},
      {R"({"data":{"error":404}})", "is not a model"},
      {"\3757zXZ\0\0\x04"sv, "is an xz archive"},
      {"\x1f\x8b\x08\0\0\0\0\0"sv, "is a gzip archive"},
      {"\x89PNG\r\n\x1a\n", "is a PNG image"},
      {"\xff\xd8\xff\xe0\0\x10JFIF"sv, "is a JPEG image"},
      {"\x93NUMPY\x01\0v\0"sv, "is a NumPy array"},
      {"\x89HDF\r\n\x1a\n", "such as a Keras model"},
      {"tench\ngoldfish\n", "is not a model"},
      {"          ", "is not a model"},
  };
  for (const auto& [content, verdict] : files) {
    EXPECT_THAT(ImportText(content), FailsWith(kInvalidArgument, verdict));
  }
}

TEST(Format, NamesATarArchiveWhoseFirstNameLooksLikeAnIdentifier) {
  std::string archive = "RESNET50.onnx";
  archive.resize(257);
  EXPECT_THAT(ImportText(archive + "ustar"), FailsWith(kInvalidArgument, "is a tar archive"));
}

TEST(Format, HandsEachOtherFormatToItsOwnImporter) {
  using ::testing::AnyOf;
  const auto left_out = FailsWith(kUnimplemented, "was built without");
  EXPECT_THAT(ImportText("\x08\x08\x12\x07pytorch"),
              AnyOf(FailsWith(kInvalidArgument, "has no graph"), left_out));
  EXPECT_THAT(ImportText("\x1c\0\0\0ET12eh00"sv),
              AnyOf(FailsWith(kInvalidArgument, "whole ExecuTorch program"), left_out));
}

TEST(Format, TakesAModelWhoseRootOffsetLooksLikeAnotherFormat) {
  EXPECT_THAT(ImportText("\x1f\x8b\0\0TFL3"sv), FailsWith(kInvalidArgument, "TFLite model"));
}

}  // namespace
}  // namespace baton::test
