#include "cli/formats/npy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <string_view>
#include <utility>

#include "base/arithmetic.h"
#include "base/as_text.h"
#include "base/errors.h"
#include "base/little_endian.h"
#include "base/utf8.h"
#include "graph/types.h"

namespace baton::cli {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";

struct TypeCode {
  DataType type;
  std::string_view code;
};

constexpr TypeCode kTypeCodes[] = {
    {DataType::kFloat16, "f2"},   {DataType::kFloat32, "f4"},     {DataType::kFloat64, "f8"},
    {DataType::kInt8, "i1"},      {DataType::kInt16, "i2"},       {DataType::kInt32, "i4"},
    {DataType::kInt64, "i8"},     {DataType::kUint8, "u1"},       {DataType::kUint16, "u2"},
    {DataType::kUint32, "u4"},    {DataType::kUint64, "u8"},      {DataType::kBool, "b1"},
    {DataType::kComplex64, "c8"}, {DataType::kComplex128, "c16"},
};

// Reads the Python literals of a header. A call that fails may have consumed some of the text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool Take(std::string_view token) {
    SkipSpaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::optional<std::string_view> TakeString() {
    const char quote = Take("'") ? '\'' : Take("\"") ? '"' : '\0';
    const size_t end = rest_.find(quote);
    if (quote == '\0' || end == std::string_view::npos) return {};
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::optional<bool> TakeBool() {
    if (Take("True")) return true;
    if (Take("False")) return false;
    return {};
  }

  std::optional<Shape> TakeTuple() {
    if (!Take("(")) return {};
    Shape shape;
    while (!Take(")")) {
      int64_t dim = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), dim);
      if (error != std::errc()) return {};
      rest_.remove_prefix(end - rest_.data());
      shape.push_back(dim);
      Take("L");  // Python 2 marks its long integers.
      Take(",");
    }
    return shape;
  }

 private:
  void SkipSpaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
  }

  std::string_view rest_;
};

struct Header {
  DataType type;
  Shape shape;
  bool big_endian;
  bool fortran_order;
  int element_bytes;
  int word_bytes;  // What the byte order applies to: a number, half a complex one, or a character.
};

// For a code such as "S12", whose characters are bytes, or "U12", whose characters are UTF-32.
std::optional<int> StringLength(std::string_view code) {
  constexpr int kMaxLength = 1 << 20;  // With this, no array's size overflows.
  if (!code.starts_with('S') && !code.starts_with('U')) return {};
  int length = 0;
  const char* end = code.data() + code.size();
  const bool valid = std::from_chars(code.data() + 1, end, length).ptr == end;
  if (!valid || length < 1 || length > kMaxLength) return {};
  return length;
}

Result<Header> ParseHeader(std::string_view text) {
  Scanner scanner(text);
  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;
  bool valid = scanner.Take("{");
  while (valid && !scanner.Take("}")) {
    const std::optional<std::string_view> key = scanner.TakeString();
    valid = scanner.Take(":");
    if (key == "descr") {
      if (scanner.Take("[")) return InvalidArgument("it holds records, not plain numbers");
      descr = scanner.TakeString();
    } else if (key == "fortran_order") {
      fortran_order = scanner.TakeBool();
    } else if (key == "shape") {
      shape = scanner.TakeTuple();
    } else {
      valid = false;
    }
    scanner.Take(",");
  }
  if (!valid || !descr || !fortran_order || !shape) {
    return InvalidArgument("its .npy header is damaged");
  }
  BATON_RETURN_IF_ERROR(shape->Check());

  const std::string_view code = descr->substr(descr->find_first_of("<>|=") == 0 ? 1 : 0);
  const bool big_endian = descr->starts_with('>');
  if (const std::optional<int> length = StringLength(code)) {
    const int word = code[0] == 'U' ? 4 : 1;
    return Header{DataType::kString, *shape, big_endian, *fortran_order, *length * word, word};
  }
  const auto* known = std::ranges::find(kTypeCodes, code, &TypeCode::code);
  if (known == std::end(kTypeCodes)) {
    return InvalidArgument("its NumPy type ", Quoted(*descr), " is not one that a model can take",
                           code == "O" ? "; save strings as dtype S or U" : "");
  }
  const int size = ElementBytes(known->type);
  return Header{known->type,    *shape, big_endian,
                *fortran_order, size,   code[0] == 'c' ? size / 2 : size};
}

// Where row-major element `index` lies in column-major order.
int64_t FortranIndex(const Shape& shape, int64_t index) {
  int64_t result = 0;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    result = result * shape[axis] + index % shape[axis];
    index /= shape[axis];
  }
  return result;
}

Result<SharedBytes> InNativeOrder(const Header& header, const SharedBytes& stored) {
  if (!header.fortran_order && !header.big_endian) return stored;
  BATON_ASSIGN_OR_RETURN(Buffer native, Buffer::Allocate(stored.size()));
  const int size = header.element_bytes;
  for (int64_t i = 0; i < stored.size() / size; ++i) {
    const int64_t source = header.fortran_order ? FortranIndex(header.shape, i) : i;
    std::copy_n(stored.data() + source * size, size, native.data() + i * size);
  }
  if (header.big_endian) {
    const int word = header.word_bytes;
    for (int64_t at = 0; at < native.size(); at += word) {
      std::reverse(native.data() + at, native.data() + at + word);
    }
  }
  return SharedBytes(std::move(native));
}

// Views, followed by their characters.
Result<SharedBytes> ViewStrings(const Header& header, std::span<const std::byte> stored) {
  const int64_t count = header.shape.elements();
  const int64_t view_bytes = StorageBytes(DataType::kString, count);
  BATON_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(view_bytes + std::ssize(stored)));
  char* out = buffer.as<char>() + view_bytes;
  for (int64_t i = 0; i < count; ++i) {
    const std::span element = stored.subspan(i * header.element_bytes, header.element_bytes);
    const char* start = out;
    for (int at = 0; at < header.element_bytes; at += header.word_bytes) {
      const int64_t code = LittleEndian(element, at, header.word_bytes);
      if (header.word_bytes == 1) {
        *out++ = static_cast<char>(code);
      } else if (!IsUnicode(code)) {
        return InvalidArgument("its string ", i, " holds ", code,
                               ", which is no Unicode character");
      } else {
        const std::string bytes = EncodeUtf8(code);
        out = std::ranges::copy(bytes, out).out;
      }
    }
    const std::string_view padded(start, out - start);
    buffer.as<std::string_view>()[i] = padded.substr(0, padded.find_last_not_of('\0') + 1);
  }
  return SharedBytes(std::move(buffer)).Slice(0, view_bytes);
}

std::string FormatHeader(std::string_view descr, const Shape& shape) {
  std::string dims;
  for (int64_t dim : shape) dims += Text(dims.empty() ? "" : ", ", dim);
  std::string text = Text("{'descr': '", descr, "', 'fortran_order': False, 'shape': (", dims,
                          shape.rank() == 1 ? "," : "", "), }");
  // The format asks for a newline at the end, and for elements that start at a multiple of 64.
  constexpr int kPreamble = 10;
  const int64_t length = RoundUp(kPreamble + std::ssize(text) + 1, 64) - kPreamble;
  text.resize(length - 1, ' ');
  const std::string version_and_length = {1, 0, static_cast<char>(length & 0xff),
                                          static_cast<char>(length >> 8)};
  return Text(kMagic, version_and_length, text, "\n");
}

}  // namespace

bool IsNpy(std::span<const std::byte> file) { return AsText(file).starts_with(kMagic); }

Result<Array> ReadNpy(const SharedBytes& file) {
  // The magic, two bytes of version, the header's length, the header, the elements.
  constexpr int kLengthAt = 8;
  const Status cut_short = InvalidArgument("it is truncated inside its .npy header");
  if (file.size() < kLengthAt) return cut_short;
  const int version = std::to_integer<int>(file.data()[kMagic.size()]);
  if (version < 1 || version > 3) {
    return Unimplemented("it is a .npy file of version ", version, "; Baton reads 1 to 3");
  }
  const int header_at = kLengthAt + (version == 1 ? 2 : 4);
  if (file.size() < header_at) return cut_short;
  const int64_t length = LittleEndian(file.span(), kLengthAt, header_at - kLengthAt);
  const int64_t data_at = header_at + length;
  if (file.size() < data_at) return cut_short;

  BATON_ASSIGN_OR_RETURN(const Header header,
                         ParseHeader(AsText(file.span().subspan(header_at, length))));
  const int64_t needed = header.element_bytes * header.shape.elements();
  const int64_t found = file.size() - data_at;
  if (found != needed) {
    return InvalidArgument(found < needed ? "it is truncated: " : "it is too long: ", header.type,
                           " ", header.shape, " takes ", Counted(needed, "byte"), " but ", found,
                           " follow the header");
  }
  BATON_ASSIGN_OR_RETURN(SharedBytes bytes, InNativeOrder(header, file.Slice(data_at, needed)));
  if (header.type == DataType::kString) {
    BATON_ASSIGN_OR_RETURN(bytes, ViewStrings(header, bytes.span()));
  }
  return Array{header.type, header.shape, std::move(bytes)};
}

Result<std::string> NpyHeader(DataType type, const Shape& shape) {
  const auto* known = std::ranges::find(kTypeCodes, type, &TypeCode::type);
  if (known == std::end(kTypeCodes)) return Unimplemented("a .npy file cannot hold ", type);
  return FormatHeader(Text(ElementBytes(type) == 1 ? "|" : "<", known->code), shape);
}

Result<Buffer> NpyOfStrings(const Shape& shape, std::span<const std::string_view> strings) {
  size_t length = 1;
  for (std::string_view text : strings) length = std::max(length, text.size());
  const std::string header = FormatHeader(Text("|S", length), shape);
  if (strings.size() > (INT64_MAX - header.size()) / length) {
    return ResourceExhausted("its strings are too large for a .npy file");
  }
  BATON_ASSIGN_OR_RETURN(Buffer file, Buffer::Allocate(header.size() + strings.size() * length));
  char* next = std::ranges::copy(header, reinterpret_cast<char*>(file.data())).out;
  for (std::string_view text : strings) {
    next = std::fill_n(std::ranges::copy(text, next).out, length - text.size(), '\0');
  }
  return file;
}

}  // namespace baton::cli
