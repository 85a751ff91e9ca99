#include "tests/fuzz/mutations.h"

#include <algorithm>
#include <cstring>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <vector>

#include "tests/fuzz/hostile.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace baton::fuzz {
namespace {

using protozero::pbf_wire_type;

// `change` gets a T that lies at a multiple of `alignment`. Zeros are mostly padding.
template <typename T>
void ChangeNumber(std::string& input, size_t alignment, Random& random, const auto& change) {
  if (input.size() < sizeof(T)) return;
  T number = 0;
  size_t offset = 0;
  for (int tries = random.Int(1, 3); tries > 0 && number == 0; --tries) {
    offset = random.Int(0, (input.size() - sizeof(T)) / alignment) * alignment;
    std::memcpy(&number, &input[offset], sizeof(T));
  }
  number = static_cast<T>(change(number, random));
  std::memcpy(&input[offset], &number, sizeof(T));
}

struct Field {
  uint32_t tag = 0;
  pbf_wire_type type = pbf_wire_type::varint;
  int64_t integer = 0;
  float real = 0;
  std::string bytes = {};
};

// None if it is not a message, or has a kind of field that ONNX hardly uses.
std::vector<Field> ParseFields(std::string_view message) try {
  std::vector<Field> fields;
  for (protozero::pbf_reader reader(message.data(), message.size()); reader.next();) {
    Field& field = fields.emplace_back(Field{reader.tag(), reader.wire_type()});
    if (field.tag > 30 || field.type == pbf_wire_type::fixed64) return {};
    if (field.type == pbf_wire_type::varint) field.integer = reader.get_int64();
    if (field.type == pbf_wire_type::fixed32) field.real = reader.get_float();
    if (field.type == pbf_wire_type::length_delimited) field.bytes = reader.get_bytes();
  }
  return fields;
} catch (const protozero::exception&) {
  return {};
}

std::string Serialize(const std::vector<Field>& fields) {
  std::string message;
  protozero::pbf_writer writer(message);
  for (const Field& field : fields) {
    if (field.type == pbf_wire_type::varint) writer.add_int64(field.tag, field.integer);
    if (field.type == pbf_wire_type::fixed32) writer.add_float(field.tag, field.real);
    if (field.type == pbf_wire_type::length_delimited) writer.add_bytes(field.tag, field.bytes);
  }
  return message;
}

// The larger a field, the more there is in it to change.
Field& PickField(std::vector<Field>& fields, Random& random) {
  Field* largest = nullptr;
  for (int tries = random.Pick({1, 2, 6}); tries > 0; --tries) {
    Field& field = fields[random.Int(0, std::ssize(fields) - 1)];
    if (largest == nullptr || field.bytes.size() > largest->bytes.size()) largest = &field;
  }
  return *largest;
}

}  // namespace

void MutateBytes(std::string& input) {
  const size_t size = input.size();
  input.resize(size + 16);
  input.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(input.data()), size, input.size()));
}

void MutateInPlace(std::string& input, Random& random) {
  switch (random.Int(0, 9)) {
    case 0:
      return MutateBytes(input);
    case 1:
      return ChangeNumber<float>(input, 4, random, HostileReal);
    case 2:
    case 3:
      return ChangeNumber<int64_t>(input, 4, random, HostileInteger);
    case 4:
    case 5:
      return ChangeNumber<uint8_t>(input, 1, random, HostileInteger);
    default:
      return ChangeNumber<int32_t>(input, 4, random, HostileInteger);
  }
}

void MutateProtobuf(std::string& message, std::string_view other, Random& random) {
  std::vector<Field> fields = ParseFields(message);
  std::vector<Field> others = ParseFields(other);
  if (fields.empty()) {
    if (!other.empty()) {
      message = other;
    } else if (message.size() % 4 == 0 && !random.OneIn(4)) {
      MutateInPlace(message, random);
    } else {
      MutateBytes(message);
    }
    return;
  }

  Field& field = PickField(fields, random);
  const auto position = fields.begin() + (&field - fields.data());
  if (!others.empty() && random.OneIn(3)) {
    fields.insert(position, PickField(others, random));
  } else if (random.OneIn(16)) {
    fields.erase(position);
  } else if (random.OneIn(16)) {
    fields.insert(position, Field(field));
  } else {
    std::erase_if(others, [&](const Field& each) { return each.tag != field.tag; });
    field.integer = HostileInteger(field.integer, random);
    field.real = static_cast<float>(HostileReal(field.real, random));
    MutateProtobuf(field.bytes, others.empty() ? "" : PickField(others, random).bytes, random);
  }
  message = Serialize(fields);
}

}  // namespace baton::fuzz
