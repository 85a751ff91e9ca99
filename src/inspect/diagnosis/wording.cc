#include "inspect/diagnosis/wording.h"

#include <cmath>
#include <set>

#include "base/text.h"
#include "inspect/diagnosis/sensitivity.h"
#include "inspect/elements.h"

namespace baton {
namespace {

constexpr size_t kMaxCompanionsNamed = 4;

int IndexInFile(const Node& node) { return node.origins.empty() ? kNoNode : node.origins.front(); }

// A complex element is two numbers.
int64_t NumbersPerElement(const TensorView& tensor) {
  return Elements(tensor).size() / tensor.elements();
}

std::vector<int64_t> PositionOf(const Fault& fault, const TensorView& tensor) {
  std::vector<int64_t> position(tensor.rank());
  int64_t rest = fault.index / NumbersPerElement(tensor);
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    position[axis] = rest % tensor.shape[axis];
    rest /= tensor.shape[axis];
  }
  return position;
}

std::string DescribeNumbers(const Fault& fault, const TensorView& tensor) {
  std::string text =
      Text("its output, ", tensor, ", has ", fault.wrong_numbers, " of ",
           Counted(Elements(tensor).size(), NumbersPerElement(tensor) == 1 ? "element" : "part"),
           " wrong; the worst, at ", PositionOf(fault, tensor), ", is ", fault.actual,
           " but should be ", fault.expected);
  const double error = Distance(fault.actual, fault.expected);
  if (std::isinf(error)) return text;
  return Text(text, ": an error of ", error, ", where rounding explains ", fault.tolerance);
}

std::string DescribeCompanions(const Finding& finding, const Graph& graph) {
  std::string list;
  size_t count = 0;
  for (int node : finding.nodes) {
    if (node == finding.culprit || ++count > kMaxCompanionsNamed) continue;
    list += Text(list.empty() ? "" : ", ", DescribeNode(graph, graph.nodes[node]));
  }
  if (count > kMaxCompanionsNamed) list += Text(" and ", count - kMaxCompanionsNamed, " more");
  return count == 0 ? "" : Text("; it is right alone, but not together with ", list);
}

}  // namespace

std::string DescribeFault(const Finding& finding, const Recording& recording) {
  const Fault& fault = finding.fault;
  return Text(
      fault.event.empty() ? DescribeNumbers(fault, recording.tensors()[fault.tensor]) : fault.event,
      DescribeCompanions(finding, recording.graph()));
}

Difference AsDifference(const Finding& finding, const Recording& recording,
                        const Backends& backends) {
  const Graph& graph = recording.graph();
  const Node& culprit = graph.nodes[finding.culprit];
  std::set<int> in_file;
  for (int node : finding.nodes) in_file.insert(IndexInFile(graph.nodes[node]));
  const Fault& fault = finding.fault;
  Difference difference = {.subgraph = finding.graph,
                           .node = IndexInFile(culprit),
                           .nodes = {in_file.begin(), in_file.end()},
                           .backend = backends.delegate(finding.backend)->name(),
                           .actual = fault.actual,
                           .expected = fault.expected,
                           .tolerance = fault.tolerance};
  if (fault.event.empty())
    difference.position = PositionOf(fault, recording.tensors()[fault.tensor]);
  difference.description = Text(
      DescribeNode(graph, culprit), finding.graph == 0 ? "" : Text(" of subgraph ", finding.graph),
      " is wrong on ", difference.backend, ": ", DescribeFault(finding, recording));
  return difference;
}

}  // namespace baton
