// Einsum, as a matrix product for each operand after the first.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "import/idioms/products.h"

namespace baton::ir {
namespace {

constexpr std::string_view kEllipsis = "...";
// The labels of the axes that an ellipsis stands for. Like a broadcast, it takes the last ones.
constexpr std::string_view kUnnamed = "01234567";
static_assert(kUnnamed.size() == kMaxRank);

// A tensor with a label for each axis.
struct Labelled {
  Value value;
  std::string labels;
};

bool Has(std::string_view labels, char label) { return labels.find(label) != labels.npos; }

// Those of `labels` that are, or are not, among `others`.
std::string Filter(std::string labels, std::string_view others, bool among) {
  std::erase_if(labels, [&](char label) { return Has(others, label) != among; });
  return labels;
}

bool AreLetters(std::string_view term) {
  return std::ranges::all_of(
      term, [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); });
}

// The labels of a term whose ellipsis, if it has one, stands for `unnamed` axes.
Result<std::string> ReadTerm(std::string_view term, int64_t unnamed) {
  const size_t dots = std::min(term.find(kEllipsis), term.size());
  const std::string_view front = term.substr(0, dots);
  const std::string_view back = term.substr(std::min(dots + kEllipsis.size(), term.size()));
  if (!AreLetters(front) || !AreLetters(back)) {
    return InvalidArgument("the term \"", term, "\" may have only letters and one ellipsis");
  }
  if (dots == term.size()) return std::string(term);
  return Text(front, kUnnamed.substr(kMaxRank - std::clamp<int64_t>(unnamed, 0, kMaxRank)), back);
}

Result<std::vector<Labelled>> ReadInputs(std::string_view terms,
                                         const std::vector<Value>& operands) {
  if (const int64_t count = std::ranges::count(terms, ',') + 1; count != std::ssize(operands)) {
    return InvalidArgument("its equation takes ", Counted(count, "operand"), ", but it has ",
                           operands.size());
  }
  std::vector<Labelled> inputs;
  for (const Value& operand : operands) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    const int64_t unnamed = operand.rank() - std::ssize(term) + std::ssize(kEllipsis);
    BATON_ASSIGN_OR_RETURN(const std::string labels, ReadTerm(term, unnamed));
    if (std::ssize(labels) != operand.rank()) {
      return InvalidArgument("the term \"", term, "\" does not fit an operand of rank ",
                             operand.rank());
    }
    inputs.push_back({operand, labels});
  }
  return inputs;
}

// `arrow` is the equation from its arrow on, and `all` has the labels of every input.
Result<std::string> ReadOutput(std::string_view arrow, const std::string& all) {
  const std::string unnamed = Filter(std::string(kUnnamed), all, true);
  const auto is_lone = [](std::string_view labels, char label) {
    return std::ranges::count(labels, label) == 1;
  };
  if (arrow.empty()) {
    std::string letters;
    for (char label = 'A'; label <= 'z'; ++label) {
      if (is_lone(all, label)) letters += label;
    }
    return unnamed + letters;
  }
  BATON_ASSIGN_OR_RETURN(std::string labels, ReadTerm(arrow.substr(2), std::ssize(unnamed)));
  for (char label : labels) {
    if (Has(all, label) && is_lone(labels, label)) continue;
    return InvalidArgument("the result's labels must be distinct, and occur in its operands");
  }
  return labels;
}

// With its axes in the order of `labels`.
Value Arranged(const Labelled& x, std::string_view labels) {
  Shape order;
  for (char label : labels) order.push_back(static_cast<int64_t>(x.labels.find(label)));
  return Transpose(x.value, order);
}

// Takes the diagonal of axes with one label, and sums those whose label is not `needed`.
Labelled Simplified(Labelled x, std::string_view needed) {
  for (int axis = static_cast<int>(x.labels.size()) - 1; axis > 0; --axis) {
    const auto twin = static_cast<int>(x.labels.find(x.labels[axis]));
    if (twin == axis) continue;
    const Value pairs = MoveAxis(MoveAxis(x.value, axis, -1), twin, -1);
    const Value n = Dim(pairs, -1);
    const Value flat = Reshape(pairs, {Dims(pairs, 0, -2), n * n});
    x.value = MoveAxis(Gather(flat, Iota(n) * (n + 1), -1), -1, twin);
    x.labels.erase(axis, 1);
  }
  Shape summed;
  for (int axis = 0; axis < std::ssize(x.labels); ++axis) {
    if (!Has(needed, x.labels[axis])) summed.push_back(axis);
  }
  return {Reduce(Op::kSum, x.value, summed, false), Filter(x.labels, needed, true)};
}

// Keeps the first `batch` axes, and makes rows of the next `rows` axes and columns of the rest.
Value AsMatrices(Value x, int64_t batch, int64_t rows) {
  if (rows == 1 && x.rank() == batch + 2) return x;
  const auto count = [&](Value sizes) { return Reduce(Op::kReduceProd, sizes, Shape{0}, true); };
  return Reshape(
      x, {Dims(x, 0, batch), count(Dims(x, batch, batch + rows)), count(Dims(x, batch + rows))});
}

Labelled Contract(Labelled a, Labelled b, const std::string& needed) {
  a = Simplified(a, needed + b.labels);
  b = Simplified(b, needed + a.labels);
  const std::string shared = Filter(a.labels, b.labels, true);
  const std::string batch = Filter(shared, needed, true);
  const std::string depth = Filter(shared, needed, false);
  const std::string rows = Filter(a.labels, shared, false);
  const std::string columns = Filter(b.labels, shared, false);
  const Value left = Arranged(a, batch + rows + depth);
  const Value right = Arranged(b, batch + depth + columns);
  const int64_t first = std::ssize(batch);
  Value product = MatMul(AsMatrices(left, first, std::ssize(rows)),
                         AsMatrices(right, first, std::ssize(depth)));
  if (rows.size() != 1 || columns.size() != 1) {
    product =
        Reshape(product, {Dims(product, 0, first), Dims(left, first, first + std::ssize(rows)),
                          Dims(right, first + std::ssize(depth))});
  }
  return {product, batch + rows + columns};
}

Result<Value> Evaluate(std::string_view equation, const std::vector<Value>& operands) {
  const size_t arrow = std::min(equation.find("->"), equation.size());
  BATON_ASSIGN_OR_RETURN(const std::vector<Labelled> inputs,
                         ReadInputs(equation.substr(0, arrow), operands));
  std::string all;
  for (const Labelled& input : inputs) all += input.labels;
  BATON_ASSIGN_OR_RETURN(const std::string output, ReadOutput(equation.substr(arrow), all));
  Labelled result;
  std::map<char, int64_t> uses_left;
  for (char label : all) ++uses_left[label];
  for (const Labelled& input : inputs) {
    for (char label : input.labels) --uses_left[label];
    std::string needed = output;
    for (const auto& [label, uses] : uses_left) needed.append(uses > 0 ? 1 : 0, label);
    result = result.value ? Contract(result, input, needed) : input;
    BATON_RETURN_IF_ERROR(result.value.builder().status());
  }
  return Arranged(Simplified(result, output), output);
}

}  // namespace

Value Einsum(std::string_view equation, const std::vector<Value>& operands) {
  std::string compact(equation);
  std::erase(compact, ' ');
  const Result<Value> result = Evaluate(compact, operands);
  return result.ok() ? *result : operands.front().builder().Fail(result.status());
}

}  // namespace baton::ir
