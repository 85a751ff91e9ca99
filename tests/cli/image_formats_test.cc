// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <png.h>
// clang-format on

#include <climits>
#include <cstdlib>
#include <string>
#include <vector>

#include "cli/formats/exif.h"
#include "cli/formats/jpeg.h"
#include "cli/formats/png.h"
#include "import/zip.h"
#include "tests/cli/files.h"
#include "tests/support/status_matchers.h"

namespace baton::cli {
namespace {

using test::BytesOf;
using test::FailsWith;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;
using Bytes = std::vector<uint8_t>;

Bytes PixelsOf(const Image& image) { return {image.pixel(0, 0), image.pixel(0, image.height())}; }

// A palette has the entries (10,20,30), at an alpha of 77, and (40,50,60).
std::string EncodePng(int width, std::vector<Bytes> rows, int colour, int depth = 8,
                      int interlace = PNG_INTERLACE_NONE) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(data, data + size);
  };
  png_set_write_fn(png, &file, append, nullptr);
  png_set_IHDR(png, info, width, rows.size(), depth, colour, interlace, 0, 0);
  png_set_gAMA(png, info, 1.0);
  if (colour == PNG_COLOR_TYPE_PALETTE) {
    const png_color palette[] = {{10, 20, 30}, {40, 50, 60}};
    const png_byte alpha = 77;
    png_set_PLTE(png, info, palette, 2);
    png_set_tRNS(png, info, &alpha, 1, nullptr);
  }
  std::vector<png_bytep> pointers(rows.size());
  for (size_t y = 0; y < rows.size(); ++y) pointers[y] = rows[y].data();
  png_set_rows(png, info, pointers.data());
  png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
  png_destroy_write_struct(&png, &info);
  return file;
}

// 24 by 16 pixels: `top` in the upper half, and zeros below.
std::string EncodeJpeg(const Bytes& top, J_COLOR_SPACE given, J_COLOR_SPACE stored,
                       bool progressive = false) {
  jpeg_compress_struct info = {};
  jpeg_error_mgr errors = {};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &memory, &size);
  info.image_width = 24;
  info.image_height = 16;
  info.input_components = static_cast<int>(top.size());
  info.in_color_space = given;
  jpeg_set_defaults(&info);
  jpeg_set_colorspace(&info, stored);
  jpeg_set_quality(&info, 100, TRUE);
  if (progressive) jpeg_simple_progression(&info);
  jpeg_start_compress(&info, TRUE);
  while (info.next_scanline < info.image_height) {
    Bytes row(info.image_width * top.size());
    for (size_t i = 0; i < row.size() && info.next_scanline < 8; ++i) row[i] = top[i % top.size()];
    JSAMPROW pointer = row.data();
    jpeg_write_scanlines(&info, &pointer, 1);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  std::string file(memory, memory + size);
  std::free(memory);
  return file;
}

std::string BigEndianBytes(uint32_t value, int width) {
  std::string bytes;
  while (width-- > 0) bytes += static_cast<char>(value >> 8 * width);
  return bytes;
}

std::string PngChunk(const std::string& type, const std::string& data) {
  return BigEndianBytes(data.size(), 4) + type + data + BigEndianBytes(Crc32(type + data), 4);
}

// One directory, of a width and the orientation.
std::string ExifOf(int orientation, bool big_endian = true) {
  std::string exif = big_endian ? "MM" : "II";
  const std::pair<int, int> fields[] = {{42, 2},    {8, 4}, {2, 2},          //
                                        {0x100, 2}, {4, 2}, {1, 4}, {3, 4},  //
                                        {0x112, 2}, {3, 2}, {1, 4}, {orientation, 2}};
  for (const auto& [value, width] : fields) {
    const std::string bytes = BigEndianBytes(value, width);
    exif += big_endian ? bytes : std::string(bytes.rbegin(), bytes.rend());
  }
  return exif;
}

TEST(Exif, SetsEachOrientationUpright) {
  const Bytes expected[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1},
                            {4, 5, 6, 1, 2, 3}, {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3},
                            {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (int orientation = 1; orientation <= 8; ++orientation) {
    for (bool big_endian : {false, true}) {
      std::string file = EncodePng(3, {{1, 2, 3}, {4, 5, 6}}, PNG_COLOR_TYPE_GRAY);
      file.insert(file.find(big_endian ? "IDAT" : "IEND") - 4,
                  PngChunk("eXIf", ExifOf(orientation, big_endian)));
      ASSERT_OK_AND_ASSIGN(const Image image, ReadPng(BytesOf(file)));
      EXPECT_EQ(image.width(), orientation < 5 ? 3 : 2);
      Bytes greys;
      for (int i = 0; i < 6; ++i) greys.push_back(*image.pixel(i, 0));
      EXPECT_EQ(greys, expected[orientation - 1]) << orientation;
    }
  }
}

TEST(Exif, IsFoundAmongAJpegsOtherMarkers) {
  const auto marker = [](const std::string& data) {
    return "\xff\xe1" + BigEndianBytes(data.size() + 2, 2) + data;
  };
  std::string file = EncodeJpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE);
  file.insert(2, marker("xmp") + marker(std::string("Exif\0\0", 6) + ExifOf(6)));
  ASSERT_OK_AND_ASSIGN(const Image image, ReadJpeg(BytesOf(file)));
  ASSERT_EQ(image.width(), 16);
  EXPECT_EQ(*image.pixel(0, 23), 0);
  EXPECT_EQ(*image.pixel(15, 23), 90);
}

TEST(Exif, ThatIsDamagedTurnsNothing) {
  const std::string whole = ExifOf(6);
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_EQ(Upright(*Image::Allocate(2, 1), BytesOf(whole).first(size))->width(), 2);
  }
  EXPECT_EQ(Upright(*Image::Allocate(2, 1), BytesOf(ExifOf(9)))->width(), 2);
}

TEST(Png, RefusesAHugeImageFromItsHeader) {
  for (const auto& [width, height] : {std::pair(20000, 20000), {2000000, 1}, {INT_MAX, INT_MAX}}) {
    std::string file = EncodePng(1, {{1}}, PNG_COLOR_TYPE_GRAY);
    const std::string sizes = BigEndianBytes(width, 4) + BigEndianBytes(height, 4);
    file.replace(8, 25, PngChunk("IHDR", sizes + file.substr(24, 5)));
    EXPECT_THAT(ReadPng(BytesOf(file)), FailsWith(StatusCode::kResourceExhausted, "limit"));
  }
}

TEST(Png, GivesTheStoredValuesOfEveryColourType) {
  const std::pair<std::string, Bytes> cases[] = {
      {EncodePng(2, {{7, 200}}, PNG_COLOR_TYPE_GRAY), {7, 7, 7, 255, 200, 200, 200, 255}},
      {EncodePng(2, {{0x40}}, PNG_COLOR_TYPE_GRAY, 1), {0, 0, 0, 255, 255, 255, 255, 255}},
      {EncodePng(1, {{0x80, 0x80}}, PNG_COLOR_TYPE_GRAY, 16), {128, 128, 128, 255}},
      {EncodePng(1, {{7, 9}}, PNG_COLOR_TYPE_GRAY_ALPHA), {7, 7, 7, 9}},
      {EncodePng(2, {{0x10}}, PNG_COLOR_TYPE_PALETTE, 4), {40, 50, 60, 255, 10, 20, 30, 77}},
      {EncodePng(1, {{1, 2, 3}}, PNG_COLOR_TYPE_RGB), {1, 2, 3, 255}},
      {EncodePng(1, {{1, 1, 2, 2, 3, 3, 4, 4}}, PNG_COLOR_TYPE_RGBA, 16), {1, 2, 3, 4}},
      {EncodePng(2, {{1, 2}, {3, 4}}, PNG_COLOR_TYPE_GRAY, 8, PNG_INTERLACE_ADAM7),
       {1, 1, 1, 255, 2, 2, 2, 255, 3, 3, 3, 255, 4, 4, 4, 255}}};
  for (const auto& [file, pixels] : cases) {
    EXPECT_TRUE(IsPng(BytesOf(file)));
    ASSERT_OK_AND_ASSIGN(const Image image, ReadPng(BytesOf(file)));
    EXPECT_EQ(PixelsOf(image), pixels);
  }
}

TEST(Png, RefusesEveryTruncationAndDamagedPixels) {
  std::string file = EncodePng(2, {{1, 2}, {3, 4}}, PNG_COLOR_TYPE_GRAY);
  for (size_t size = 0; size < file.size(); ++size) {
    EXPECT_THAT(ReadPng(BytesOf(file).first(size)),
                FailsWith(StatusCode::kInvalidArgument, "truncated"));
  }
  file[file.find("IDAT") + 8] ^= 1;
  EXPECT_THAT(ReadPng(BytesOf(file)), FailsWith(StatusCode::kInvalidArgument, "IDAT"));
}

TEST(Jpeg, DecodesEveryColourSpace) {
  const Bytes orange = {200, 100, 50};
  const Bytes ink = {250, 125, 0, 204};
  const std::pair<std::string, std::vector<double>> cases[] = {
      {EncodeJpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE), {90, 90, 90, 255}},
      {EncodeJpeg(orange, JCS_RGB, JCS_YCbCr), {200, 100, 50, 255}},
      {EncodeJpeg(orange, JCS_RGB, JCS_YCbCr, /*progressive=*/true), {200, 100, 50, 255}},
      {EncodeJpeg(ink, JCS_CMYK, JCS_CMYK), {200, 100, 0, 255}},
      {EncodeJpeg(ink, JCS_CMYK, JCS_YCCK), {200, 100, 0, 255}}};
  for (const auto& [file, colour] : cases) {
    EXPECT_TRUE(IsJpeg(BytesOf(file)));
    ASSERT_OK_AND_ASSIGN(const Image image, ReadJpeg(BytesOf(file)));
    ASSERT_THAT((std::vector{image.width(), image.height()}), ElementsAre(24, 16));
    EXPECT_THAT(std::vector<double>(image.pixel(23, 0), image.pixel(24, 0)),
                Pointwise(DoubleNear(2), colour));
    EXPECT_LE(*image.pixel(0, 15), 2);
  }
}

TEST(Jpeg, RefusesEveryTruncationAndDamagedPixels) {
  for (bool progressive : {false, true}) {
    std::string file = EncodeJpeg({200, 100, 50}, JCS_RGB, JCS_YCbCr, progressive);
    for (size_t size = 0; size < file.size(); ++size) {
      EXPECT_THAT(ReadJpeg(BytesOf(file).first(size)),
                  FailsWith(StatusCode::kInvalidArgument, "JPEG"));
    }
    file.erase(file.size() - 5, 3);
    EXPECT_THAT(ReadJpeg(BytesOf(file)), FailsWith(StatusCode::kInvalidArgument, "JPEG"));
  }
}

TEST(Jpeg, AllowsPaddingInTheHeaderAndDataAfterTheEnd) {
  std::string file = EncodeJpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE) + "a phone's trailer";
  file.insert(file.find("\xff\xdb"), "pad");
  ASSERT_OK_AND_ASSIGN(const Image image, ReadJpeg(BytesOf(file)));
  EXPECT_EQ(*image.pixel(0, 0), 90);
}

TEST(Jpeg, AllowsZerosButNothingElseAfterThePixels) {
  for (bool progressive : {false, true}) {
    std::string file = EncodeJpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE, progressive);
    file.insert(file.size() - 2, 40, '\0');
    ASSERT_OK_AND_ASSIGN(const Image image, ReadJpeg(BytesOf(file)));
    EXPECT_EQ(*image.pixel(23, 0), 90);
    file[file.size() - 10] = 1;
    EXPECT_THAT(ReadJpeg(BytesOf(file)), FailsWith(StatusCode::kInvalidArgument, "extraneous"));
  }
}

TEST(Jpeg, RefusesEndlessScans) {
  std::string file = EncodeJpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE, /*progressive=*/true);
  const size_t start = file.find("\xff\xc4");
  const std::string scans = file.substr(start, file.size() - 2 - start);
  for (int i = 0; i < 50; ++i) file.insert(start, scans);
  EXPECT_THAT(ReadJpeg(BytesOf(file)), FailsWith(StatusCode::kInvalidArgument, "256 scans"));
}

TEST(Jpeg, RefusesAHugeImageFromItsHeader) {
  std::string file = EncodeJpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE);
  file.replace(file.find("\xff\xc0") + 5, 4, "\xea\x60\xea\x60");
  EXPECT_THAT(ReadJpeg(BytesOf(file)), FailsWith(StatusCode::kResourceExhausted, "60000 by 60000"));
}

}  // namespace
}  // namespace baton::cli
