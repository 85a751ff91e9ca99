#include "tests/onnx/writer.h"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "tests/support/seeds.h"

namespace baton::test::wire {
namespace {

Fields Strings(int field, const Names& names) {
  Fields fields;
  for (const std::string& name : names) fields += Bytes(field, name);
  return fields;
}

Fields Attribute(std::string_view name, int type, const Fields& value) {
  return Bytes(5, Bytes(1, name) + Number(20, type) + value);
}

Fields ValueInfo(std::string_view name, const std::optional<Dims>& dims, Type type) {
  Fields shape;
  for (int64_t dim : dims.value_or(Dims()))
    shape += Bytes(1, dim < 0 ? Bytes(2, "n") : Number(1, dim));
  return Bytes(1, name) + Bytes(2, Bytes(1, Number(1, type) + (dims ? Bytes(2, shape) : "")));
}

// The same messages under another field's number.
Fields Renumbered(const Fields& messages, int field) {
  Fields fields;
  for (protozero::pbf_reader reader(messages); reader.next();)
    fields += Bytes(field, reader.get_string());
  return fields;
}

}  // namespace

Fields Bytes(int field, std::string_view bytes) {
  Fields fields;
  protozero::pbf_writer(fields).add_bytes(field, bytes.data(), bytes.size());
  return fields;
}

Fields Number(int field, int64_t number) { return Numbers(field, {number}); }

Fields Numbers(int field, const std::vector<int64_t>& numbers) {
  Fields fields;
  for (int64_t number : numbers) protozero::pbf_writer(fields).add_int64(field, number);
  return fields;
}

Fields Packed(int field, const std::vector<int64_t>& numbers) {
  Fields fields;
  protozero::pbf_writer(fields).add_packed_int64(field, numbers.begin(), numbers.end());
  return fields;
}

Fields Real(int field, float real) {
  Fields fields;
  protozero::pbf_writer(fields).add_float(field, real);
  return fields;
}

Fields Float(std::string_view name, float value) { return Attribute(name, 1, Real(2, value)); }
Fields Int(std::string_view name, int64_t value) { return Attribute(name, 2, Number(3, value)); }
Fields String(std::string_view name, std::string_view value) {
  return Attribute(name, 3, Bytes(4, value));
}
Fields Subgraph(std::string_view name, const Fields& graph) {
  return Attribute(name, 5, Bytes(6, graph));
}
Fields Floats(std::string_view name, const std::vector<float>& values) {
  return Attribute(name, 6, Bytes(7, Raw(values)));
}
Fields Ints(std::string_view name, const std::vector<int64_t>& values) {
  return Attribute(name, 7, Numbers(8, values));
}
Fields Reference(std::string_view name, std::string_view argument) {
  return Attribute(name, 1, Bytes(21, argument));
}

Fields Head(std::string_view name, Type type, const Dims& dims) {
  return Numbers(1, dims) + Number(2, type) + Bytes(8, name);
}

Fields Apply(std::string_view op, const Names& inputs, const Names& outputs, const Fields& more) {
  return Bytes(1, Strings(1, inputs) + Strings(2, outputs) + Bytes(4, op) + more);
}

Fields Input(std::string_view name, const std::optional<Dims>& dims, Type type) {
  return Bytes(11, ValueInfo(name, dims, type));
}
Fields Output(std::string_view name) { return Bytes(12, Bytes(1, name)); }
Fields Info(std::string_view name, const Dims& dims) {
  return Bytes(13, ValueInfo(name, dims, kFloat));
}

Fields Opset(std::string_view domain, int64_t version) {
  return Bytes(8, Bytes(1, domain) + Number(2, version));
}

Fields Function(std::string_view name, const Names& inputs, const Names& outputs,
                const Fields& nodes, const Fields& defaults) {
  return Bytes(25, Bytes(1, name) + Strings(4, inputs) + Strings(5, outputs) +
                       Renumbered(nodes, 7) + Renumbered(Opset("", 21), 9) + Bytes(10, "local") +
                       Renumbered(defaults, 11));
}

std::string File(const Fields& graph, int64_t opset, const Fields& more) {
  std::string file =
      Number(1, 10) + Bytes(7, graph) + Opset("", opset) + Opset("com.microsoft", 1) + more;
  OfferSeed("onnx", file);
  return file;
}

}  // namespace baton::test::wire
