#pragma once

#include <string>
#include <utility>
#include <vector>

#include "baton/delegate.h"
#include "baton/explain.h"
#include "baton/plugin.h"
#include "tests/delegation/fixture.h"

// The example's BatonGetPlugin, which the build renames.
extern "C" const BatonPlugin* GetExamplePlugin();

namespace baton::test {

inline Result<Delegate> OpenOne(const std::string& path, const DelegateOptions& options = {}) {
  BATON_ASSIGN_OR_RETURN(const std::vector<Delegate> delegates, OpenDelegates({path}, options));
  return delegates.front();
}

inline const Accelerator& AsAccelerator(const Delegate& delegate) {
  return dynamic_cast<const Accelerator&>(*delegate);
}

class PluginTest : public DelegationTest {
 protected:
  Status LoadOn(const Result<Delegate>& delegate, Graph graph) {
    BATON_RETURN_IF_ERROR(delegate.status());
    return TryToLoad({std::move(graph)}, {{*delegate}});
  }

  // With `table` as it is by then.
  Status LoadLinked(Graph graph) { return LoadOn(PluginDelegate(table), std::move(graph)); }

  // For each node, the plugin's reason, or nothing if it runs there.
  std::vector<std::string> Refusals() const {
    std::vector<std::string> reasons;
    for (const Explanation::Node& node : Explain(*interpreter).entry.nodes) {
      reasons.push_back(node.refusals.empty() ? "" : node.refusals.front().reason);
    }
    return reasons;
  }

  BatonPlugin table = *GetExamplePlugin();
};

}  // namespace baton::test
