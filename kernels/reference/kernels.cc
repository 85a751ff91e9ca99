#include "kernels/reference/kernels.h"

#include <utility>

#include "base/errors.h"
#include "kernels/reference/families.h"

namespace baton::reference {

Status Kernel::Run(const Operands& node) const {
  for (int i = 0; i < node.output_count(); ++i) {
    if (node.output(i).elements() > 0) return compute(node);
  }
  return {};
}

const Kernel* FindKernel(Op op) {
  const std::span<const Kernel> families[] = {
      BinaryKernels(),         //
      ComparisonKernels(),     //
      ConversionKernels(),     //
      ConvolutionKernels(),    //
      DetectionKernels(),      //
      GatheringKernels(),      //
      GeneratingKernels(),     //
      HandleKernels(),         //
      ImageKernels(),          //
      MovementKernels(),       //
      NormalizationKernels(),  //
      PaddingKernels(),        //
      RandomKernels(),         //
      RearrangingKernels(),    //
      RecurrentKernels(),      //
      ReduceWindowKernels(),   //
      ReductionKernels(),      //
      ScanKernels(),           //
      ScatteringKernels(),     //
      SegmentKernels(),        //
      SortingKernels(),        //
      SpectralKernels(),       //
      StablehloKernels(),      //
      UnaryKernels(),          //
  };
  for (std::span family : families) {
    for (const Kernel& kernel : family) {
      if (kernel.op == op) return &kernel;
    }
  }
  return nullptr;
}

Result<std::vector<Buffer>> Evaluate(const Node& node, std::span<TensorView> tensors) {
  const Kernel& kernel = *FindKernel(node.op);
  BATON_ASSIGN_OR_RETURN(const Buffer scratch,
                         Buffer::Allocate(kernel.ScratchBytes({node, tensors})));
  std::vector<Buffer> outputs;
  for (TensorId id : node.outputs) {
    BATON_ASSIGN_OR_RETURN(Buffer buffer, Buffer::Allocate(tensors[id].bytes()));
    outputs.push_back(std::move(buffer));
  }
  for (size_t i = 0; i < outputs.size(); ++i) tensors[node.outputs[i]].data = outputs[i].data();
  Status status = kernel.Run({node, tensors, scratch.data()});
  if (status.ok()) return outputs;
  for (TensorId id : node.outputs) tensors[id].data = nullptr;
  return status;
}

}  // namespace baton::reference
