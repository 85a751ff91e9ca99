#include <algorithm>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/ascii.h"
#include "cli/commands.h"
#include "cli/joined.h"
#include "delegates/registry.h"
#include "inspect/operators.h"

namespace baton::cli {
namespace {

// Only a setting can keep a built-in delegate from opening.
std::vector<OperatorSupport> OperatorsOf(const BuiltInDelegate& delegate) {
  return ListOperators(*delegate.open({}));
}

std::string Abbreviated(std::string_view type) {
  for (const std::string_view word : {"float", "uint", "int", "complex"}) {
    if (const size_t at = type.find(word); at != std::string_view::npos) {
      return Text(type.substr(0, at + 1), type.substr(at + word.size()));
    }
  }
  return std::string(type);
}

// As "f32* i8* i16".
std::string TypesCell(const OperatorSupport& support) {
  std::vector<std::string> names;
  for (DataType type : support.types) {
    names.push_back(Abbreviated(Name(type)));
    if (std::ranges::count(support.tuned, type) > 0) names.back() += '*';
  }
  return names.empty() ? "-" : Joined(names, " ");
}

// In Markdown, aligned so that it also reads well in a terminal.
std::string OperatorTable() {
  std::vector<std::vector<std::string>> columns = {{"Operator", "---"}};
  for (const BuiltInDelegate& delegate : BuiltInDelegates()) {
    std::vector<std::string> column = {std::string(delegate.name), "---"};
    for (const OperatorSupport& support : OperatorsOf(delegate)) {
      if (columns.size() == 1) columns[0].push_back(support.name);
      column.push_back(TypesCell(support));
    }
    // The GPU's APIs run the same kernels, and share a column.
    if (std::equal(column.begin() + 1, column.end(), columns.back().begin() + 1)) {
      columns.back().front() += ", " + column.front();
    } else {
      columns.push_back(column);
    }
  }
  std::vector<std::string> rows(columns[0].size(), "|");
  for (const std::vector<std::string>& column : columns) {
    const size_t widest = std::ranges::max(column, {}, &std::string::size).size();
    const int width = &column == &columns.back() ? 0 : static_cast<int>(widest);
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i] += Formatted(" %-*s |", width, column[i].c_str());
    }
  }
  return Joined(rows, "\n");
}

std::string OperatorJson() {
  const auto names = [](const std::vector<DataType>& types) {
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (DataType type : types) list.push_back(Name(type));
    return list;
  };
  nlohmann::ordered_json json;
  for (const BuiltInDelegate& delegate : BuiltInDelegates()) {
    for (const auto& [name, types, tuned] : OperatorsOf(delegate)) {
      json[name][std::string(delegate.name)] = {{"types", names(types)}, {"tuned", names(tuned)}};
    }
  }
  return json.dump(2);
}

}  // namespace

void OpsCommand(const OpsOptions& options, const Console& console) {
  console.out << (options.json ? OperatorJson() : OperatorTable()) << "\n";
}

}  // namespace baton::cli
