#include "cli/image.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "cli/image_input.h"
#include "tests/support/status_matchers.h"

namespace baton::cli {
namespace {

using test::FailsWith;
using test::IsOk;
using ::testing::ElementsAre;

Image GreyImage(int64_t width, const std::vector<uint8_t>& values) {
  Image image = *Image::Allocate(width, std::ssize(values) / width);
  for (int64_t i = 0; i < std::ssize(values); ++i) std::fill_n(image.pixel(i, 0), 4, values[i]);
  return image;
}

Image TwoColours() {
  Image image = *Image::Allocate(2, 1);
  std::ranges::copy(std::vector<uint8_t>{255, 0, 0, 9, 10, 20, 200, 255}, image.pixel(0, 0));
  return image;
}

template <typename T>
std::vector<T> Stored(const Image& image, const ImageLayout& layout,
                      const Normalization& normalization = {}, float scale = 0,
                      int32_t zero_point = 0) {
  std::vector<T> values(layout.height * layout.width * layout.channels);
  const Elements elements(DataTypeOf<T>(), std::as_writable_bytes(std::span(values)), scale,
                          zero_point);
  EXPECT_THAT(StoreImage(image, layout, normalization, elements), IsOk());
  return values;
}

// The expected values are Pillow's BILINEAR resize of a float image, rounded.
TEST(Resample, AveragesEveryPixelWhenShrinking) {
  const Image image = GreyImage(7, {0,   40,  200, 255, 10,  90,  170,  //
                                    255, 0,   30,  60,  220, 120, 5,    //
                                    17,  99,  180, 33,  0,   250, 140,  //
                                    64,  128, 192, 255, 80,  20,  200,  //
                                    9,   210, 45,  150, 100, 60,  30});
  EXPECT_THAT(Stored<int>(image, {2, 3, 1}), ElementsAre(84, 114, 113, 106, 130, 98));
}

TEST(Resample, InterpolatesBetweenCentresWhenEnlarging) {
  EXPECT_THAT(Stored<int>(GreyImage(2, {0, 40, 200, 0}), {4, 3, 1}),
              ElementsAre(0, 20, 40, 50, 40, 30, 150, 80, 10, 200, 100, 0));
}

TEST(ImageInput, GivesOpenDimensionsTheImagesOwnSizes) {
  constexpr int64_t kAny = kMaxDimension;
  EXPECT_EQ(ShapeForImage({{0, 3, 0, 0}, {kAny, 3, kAny, kAny}}, 20, 30), (Shape{1, 3, 20, 30}));
  EXPECT_EQ(ShapeForImage({{0, 0, 0, 0}, {kAny, kAny, kAny, kAny}}, 20, 30), (Shape{1, 3, 20, 30}));
  EXPECT_EQ(ShapeForImage({{0, 0, 1}, {kAny, 25, 1}}, 20, 30), (Shape{20, 25, 1}));
  EXPECT_EQ(ShapeForImage({{1, 3, 8, 8}, {1, 3, 8, 8}}, 20, 30), (Shape{1, 3, 8, 8}));

  const ShapeLimits planes = {{1, 3, 0, 0}, {1, 3, kAny, kAny}};
  EXPECT_EQ(FindImageLayout({1, 3, 6, 4}, &planes), (ImageLayout{6, 4, 3, true}));
}

TEST(ImageInput, FindsTheLayoutOfAShape) {
  EXPECT_EQ(FindImageLayout({1, 5, 6, 3}), (ImageLayout{5, 6, 3}));
  EXPECT_EQ(FindImageLayout({1, 3, 5, 6}), (ImageLayout{5, 6, 3, true}));
  EXPECT_EQ(FindImageLayout({5, 6, 4}), (ImageLayout{5, 6, 4}));
  EXPECT_EQ(FindImageLayout({1, 5, 6}), (ImageLayout{5, 6, 1, true}));
  EXPECT_EQ(FindImageLayout({5, 6}), (ImageLayout{5, 6, 1}));
  for (const Shape& shape : {Shape{}, Shape{1, 784}, Shape{2, 5, 6, 3}, Shape{1, 5, 6, 2},
                             Shape{1, 0, 6, 3}, Shape{1, 1, 5, 6, 3}}) {
    EXPECT_EQ(FindImageLayout(shape), std::nullopt) << Text(shape);
  }
}

TEST(ImageInput, ArrangesTheChannels) {
  EXPECT_THAT(Stored<int>(TwoColours(), {1, 2, 3}), ElementsAre(255, 0, 0, 10, 20, 200));
  EXPECT_THAT(Stored<int>(TwoColours(), {1, 2, 3, true}), ElementsAre(255, 10, 0, 20, 0, 200));
  EXPECT_THAT(Stored<int>(TwoColours(), {1, 2, 4}), ElementsAre(255, 0, 0, 9, 10, 20, 200, 255));
  EXPECT_THAT(Stored<int>(TwoColours(), {1, 2, 1}), ElementsAre(76, 38));
}

TEST(ImageInput, NormalizesEachChannelAndThenQuantizes) {
  const Normalization normalization = {.mean = {5, 10, 20}, .deviation = {10}};
  EXPECT_THAT(Stored<float>(TwoColours(), {1, 2, 3}, normalization),
              ElementsAre(25, -1, -2, 0.5, 1, 18));
  EXPECT_THAT(Stored<int8_t>(TwoColours(), {1, 2, 3}, normalization, 0.125F, -120),
              ElementsAre(80, -128, -128, -116, -112, 24));
}

TEST(ImageInput, RefusesAMeanForAnotherCountOfChannels) {
  std::vector<std::byte> bytes(6);
  EXPECT_THAT(StoreImage(TwoColours(), {1, 2, 3}, {{1, 2}, {}}, {DataType::kUint8, bytes}),
              FailsWith(StatusCode::kInvalidArgument, "--mean has 2 values but the model takes 3"));
}

TEST(Elements, ConvertsHalvesAndSaturatesIntegers) {
  uint16_t bits = 0;
  const auto bytes = std::as_writable_bytes(std::span(&bits, 1));
  Elements(DataType::kFloat16, bytes).Set(0, -1.5);
  EXPECT_EQ(bits, 0xbe00);
  EXPECT_EQ(Elements(DataType::kBfloat16, bytes).Get(0), -0.125);
  Elements(DataType::kInt16, bytes).Set(0, 1e30);
  EXPECT_EQ(bits, 32767);
  EXPECT_EQ(Elements(DataType::kInt16, bytes, 0.5F, 767).Get(0), 16000);
}

}  // namespace
}  // namespace baton::cli
