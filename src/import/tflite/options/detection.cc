#include "import/tflite/options/detection.h"

#include "base/errors.h"
#include "graph/ops/detection.h"
#include "import/tflite/options/option_map.h"

namespace baton::tflite {

Status ReadDetectionPostProcess(std::span<const std::byte> options, const StoredNode& stored,
                                Node& node) {
  BATON_ASSIGN_OR_RETURN(OptionMap map, OptionMap::Read(options, stored.file));
  node.op = Op::kDetectionPostProcess;
  node.options =
      DetectionAttributes{.classes = map.Count("num_classes"),
                          .max_detections = map.Count("max_detections"),
                          .per_class = map.Real("use_regular_nms", 0) != 0,
                          .detections_per_class = map.Count("detections_per_class", 100),
                          .classes_per_detection = map.Count("max_classes_per_detection"),
                          .score_threshold = map.Float("nms_score_threshold"),
                          .iou_threshold = map.Float("nms_iou_threshold"),
                          .scales = {map.Float("y_scale"), map.Float("x_scale"),
                                     map.Float("h_scale"), map.Float("w_scale")}};
  for (int output = 0; output < 4; ++output)
    SetOutputType(stored, node, output, DataType::kFloat32);
  return map.status();
}

}  // namespace baton::tflite
