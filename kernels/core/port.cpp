#include "kernels/core/port.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>

#include "kernels/core/error.h"

namespace ks {
namespace {

// The items between commas, without the spaces around them.
std::vector<std::string> splitAtCommas(std::string_view list) {
  std::istringstream text{std::string(list)};
  std::vector<std::string> items;
  for (std::string item; std::getline(text >> std::ws, item, ',');)
    items.push_back(item.substr(0, item.find_last_not_of(' ') + 1));
  return items;
}

Axis parseAxis(const std::string& text) {
  constexpr std::size_t kMaxDigits = 9;
  std::int64_t length = 0;
  const char* end = text.data() + text.size();
  const bool isNumber = std::from_chars(text.data(), end, length).ptr == end;
  if (isNumber && length > 0 && text.size() <= kMaxDigits) return {text, Axis::Kind::Fixed, length};
  const bool isIdentifier =
      !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
      std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return {text, isIdentifier ? Axis::Kind::Named : Axis::Kind::Derived};
}

}  // namespace

PortSpec PortSpec::parse(std::string name, std::string_view notation) {
  constexpr std::string_view kOr = " or ";
  const auto close = notation.find(']');
  auto items = splitAtCommas(close == std::string_view::npos ? "" : notation.substr(close + 1));
  if (!notation.starts_with('[') || items.empty())
    throw InputError(
        fmt::format(R"(the shape of '{}' must look like "[rows,3] float32", not "{}")", name, notation));
  PortSpec port{std::move(name), {}, {}};
  for (const auto& axis : splitAtCommas(notation.substr(1, close - 1))) port.axes.push_back(parseAxis(axis));
  // The dtypes end with the item "A or B", or else with the first item. What follows them is the remark.
  auto last = std::ranges::find_if(items, [&](const auto& item) { return item.find(kOr) != item.npos; });
  if (last == items.end()) last = items.begin();
  port.remark = fmt::format("{}", fmt::join(last + 1, items.end(), ", "));
  items.erase(last + 1, items.end());
  for (const std::string_view item : items) {
    const auto split = item.find(kOr);
    port.dtypes.push_back(parseDType(item.substr(0, split)));
    if (split != std::string_view::npos) port.dtypes.push_back(parseDType(item.substr(split + kOr.size())));
  }
  return port;
}

std::string PortSpec::notation() const {
  std::string text = "[";
  for (std::size_t i = 0; i < axes.size(); ++i) text.append(i == 0 ? "" : ",").append(axes[i].name);
  text += "] ";
  for (std::size_t i = 0; i < dtypes.size(); ++i) {
    if (i > 0) text += i + 1 == dtypes.size() ? " or " : ", ";
    text += info(dtypes[i]).name;
  }
  return remark.empty() ? text : text + ", " + remark;
}

bool PortSpec::accepts(DType dtype) const { return std::ranges::count(dtypes, dtype) > 0; }

std::optional<std::size_t> PortSpec::findAxis(std::string_view wanted) const {
  const auto found = std::ranges::find(axes, wanted, &Axis::name);
  return found == axes.end() ? std::nullopt : std::optional<std::size_t>(found - axes.begin());
}

double PortSpec::elements(const Axes& lengths) const {
  double product = 1;
  for (const Axis& axis : axes) {
    if (axis.isFixed()) {
      product *= static_cast<double>(axis.length);
    } else if (const auto found = lengths.find(axis.name); found != lengths.end()) {
      product *= found->second;
    }
  }
  return product;
}

}  // namespace ks
