#include "cli/formats/jpeg.h"

// jpeglib.h uses FILE without including it, and jerror.h needs jpeglib.h.
// clang-format off
#include <cstdio>
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <csetjmp>
#include <utility>
#include <vector>

#include "base/as_text.h"
#include "base/errors.h"
#include "cli/formats/exif.h"

namespace baton::cli {
namespace {

class JpegDecoder {
 public:
  explicit JpegDecoder(std::span<const std::byte> file) : file_(AsText(file)) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = Fail;
    errors_.emit_message = Warn;
    scan_limiter_.progress_monitor = LimitScans;
  }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;
  ~JpegDecoder() { jpeg_destroy_decompress(&info_); }

  // libjpeg reports an error by jumping out of `calls`, which must hold nothing with a destructor.
  template <typename Calls>
  Status Try(Calls calls) {
    if (setjmp(failed_) != 0) return InvalidArgument("cannot decode the JPEG image: ", message_);
    calls(info_);
    return {};
  }

  jpeg_progress_mgr* scan_limiter() { return &scan_limiter_; }

 private:
  // Each scan of a progressive image passes over all of it, and may take only a few bytes.
  static void LimitScans(j_common_ptr info) {
    constexpr int kMaxScans = 256;
    auto* decoder = static_cast<JpegDecoder*>(info->client_data);
    if (decoder->info_.input_scan_number <= kMaxScans) return;
    std::snprintf(decoder->message_, JMSG_LENGTH_MAX, "it is over the limit of %d scans",
                  kMaxScans);
    std::longjmp(decoder->failed_, 1);
  }

  [[noreturn]] static void Fail(j_common_ptr info) {
    auto* decoder = static_cast<JpegDecoder*>(info->client_data);
    info->err->format_message(info, decoder->message_);
    std::longjmp(decoder->failed_, 1);
  }

  // libjpeg only warns of missing or corrupt data, and makes up pixels in its place.
  static void Warn(j_common_ptr info, int level) {
    const auto* decoder = static_cast<JpegDecoder*>(info->client_data);
    const int code = info->err->msg_code;
    const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                          code == JWRN_NOT_SEQUENTIAL ||
                          (code == JWRN_EXTRANEOUS_DATA && decoder->SkippedOnlyPadding());
    if (level < 0 && !harmless) Fail(info);
  }

  // Bytes left over after pixels are a sign of damage, but for the zeros with which cameras pad.
  bool SkippedOnlyPadding() const {
    if (info_.input_scan_number == 0) return true;
    const std::string_view read = file_.substr(0, file_.size() - info_.src->bytes_in_buffer);
    const size_t zeros = read.size() - 1 - read.find_last_not_of('\0');
    return std::cmp_greater_equal(zeros, errors_.msg_parm.i[0]);
  }

  std::string_view file_;

  jpeg_decompress_struct info_ = {};
  jpeg_error_mgr errors_ = {};
  jpeg_progress_mgr scan_limiter_ = {};
  std::jmp_buf failed_ = {};
  char message_[JMSG_LENGTH_MAX] = {};
};

// Finishing the image frees the markers, so this is a copy.
std::vector<std::byte> CopyExif(jpeg_saved_marker_ptr marker) {
  constexpr std::string_view kHeading("Exif\0\0", 6);
  for (; marker != nullptr; marker = marker->next) {
    const auto bytes = std::as_bytes(std::span(marker->data, marker->data_length));
    if (AsText(bytes).starts_with(kHeading)) return {bytes.begin() + kHeading.size(), bytes.end()};
  }
  return {};
}

// CMYK files follow Photoshop, where 255 means no ink.
void InkToRgba(const Image& image) {
  for (int64_t y = 0; y < image.height(); ++y) {
    for (int64_t x = 0; x < image.width(); ++x) {
      uint8_t* pixel = image.pixel(x, y);
      for (int c = 0; c < 3; ++c) pixel[c] = (pixel[c] * pixel[3] + 127) / 255;
      pixel[3] = 255;
    }
  }
}

}  // namespace

bool IsJpeg(std::span<const std::byte> file) { return AsText(file).starts_with("\xff\xd8\xff"); }

Result<Image> ReadJpeg(std::span<const std::byte> file) {
  JpegDecoder decoder(file);
  int64_t width = 0;
  int64_t height = 0;
  bool cmyk = false;
  jpeg_saved_marker_ptr markers = nullptr;
  BATON_RETURN_IF_ERROR(decoder.Try([&](jpeg_decompress_struct& info) {
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_save_markers(&info, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&info, TRUE);
    markers = info.marker_list;
    width = info.image_width;
    height = info.image_height;
    cmyk = info.out_color_space == JCS_CMYK;
    if (!cmyk) info.out_color_space = JCS_EXT_RGBA;
  }));
  const std::vector<std::byte> exif = CopyExif(markers);

  BATON_ASSIGN_OR_RETURN(Image image, Image::Allocate(width, height));
  BATON_RETURN_IF_ERROR(decoder.Try([&](jpeg_decompress_struct& info) {
    info.progress = decoder.scan_limiter();
    jpeg_start_decompress(&info);
    while (info.output_scanline < info.output_height) {
      JSAMPROW row = image.pixel(0, info.output_scanline);
      jpeg_read_scanlines(&info, &row, 1);
    }
    jpeg_finish_decompress(&info);
  }));
  if (cmyk) InkToRgba(image);
  return Upright(std::move(image), exif);
}

}  // namespace baton::cli
