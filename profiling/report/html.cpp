#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include "profiling/report/writers.h"

namespace ks {
namespace {

constexpr const char* kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #22262b; background: #fff; max-width: 980px; margin: 32px auto; padding: 0 20px; overflow-wrap: break-word }
h1 { font-size: 26px; margin: 0 }
h2 { font-size: 19px; margin: 34px 0 10px; padding-bottom: 4px; border-bottom: 1px solid #d5d9de }
h3 { font-size: 15px; margin: 20px 0 6px }
p { margin: 8px 0 }
.verdict { font-size: 18px; font-weight: 600; margin-top: 14px }
.good { color: #00795a } .bad { color: #c23b1e } .muted { color: #666d76 }
p.muted { font-size: 13px }
td.good, td.bad { font-weight: 600 }
table { border-collapse: collapse; margin: 12px 0; font-size: 14px; font-variant-numeric: tabular-nums }
tr, svg { break-inside: avoid }
th, td { text-align: left; vertical-align: top; padding: 4px 14px 4px 0; border-bottom: 1px solid #eceef1 }
th { border-bottom-color: #b9bfc7 }
td:last-child { overflow-wrap: anywhere }
td[title] { cursor: help }
td[nowrap] { white-space: nowrap }
pre { background: #f3f5f7; padding: 10px 12px; border-radius: 4px; font-size: 13px; white-space: pre-wrap }
svg { display: block; width: 100%; max-width: 820px; margin-top: 16px }
.pictures { display: grid; grid-template-columns: repeat(3, 1fr); gap: 10px }
.pictures.few { grid-template-columns: repeat(2, 1fr) }
figure { margin: 0; min-width: 0; break-inside: avoid }
figure img { width: 100%; max-height: 360px; object-fit: contain; object-position: left; display: block }
figcaption { font-size: 13px; color: #666d76 }
)";
// A cell as short as this is never broken.
constexpr std::size_t kShortCell = 36;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view three = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i)
      bits = bits << 8U | (i < three.size() ? static_cast<unsigned char>(three[i]) : 0U);
    for (std::size_t i = 0; i < 4; ++i) text += i <= three.size() ? kDigits[bits >> (18 - 6 * i) & 63U] : '=';
  }
  return text;
}

const char* classOf(Tone tone) {
  return std::array{"plain", "good", "bad", "muted"}.at(static_cast<std::size_t>(tone));
}

std::string embedded(const Report::Pictures& pictures) {
  std::string html = pictures.size() > 2 ? R"(<div class="pictures">)" : R"(<div class="pictures few">)";
  for (const auto& picture : pictures)
    html += fmt::format(
        R"(<figure><img alt="{0}" src="data:image/png;base64,{1}"><figcaption>{0}</figcaption></figure>)",
        escapeHtml(picture.caption), base64(picture.png));
  return html + "</div>";
}

struct BlockWriter {
  std::string operator()(const Report::Text& text) const {
    return fmt::format(R"(<p class="{}">{}</p>)", classOf(text.tone), escapeHtml(text.text));
  }
  std::string operator()(const Report::Heading& heading) const {
    return "<h3>" + escapeHtml(heading.text) + "</h3>";
  }
  std::string operator()(const Report::Command& command) const {
    return "<pre>" + escapeHtml(command.text) + "</pre>";
  }
  std::string operator()(const ChartModel& chart) const { return toSvg(chart).text; }
  std::string operator()(const Report::Pictures& pictures) const { return embedded(pictures); }
  std::string operator()(const Table& table) const {
    std::string html;
    for (const auto& [label, description] : table.columns)
      html +=
          fmt::format(R"(<th align="left" title="{}">{}</th>)", escapeHtml(description), escapeHtml(label));
    if (!html.empty()) html = "<thead><tr>" + html + "</tr></thead>";
    for (const auto& row : table.rows) {
      html += "\n<tr>";
      for (const Cell& cell : row)
        html += fmt::format(R"(<td class="{}"{}{}>{}</td>)", classOf(cell.tone),
                            cell.text.size() < kShortCell ? " nowrap" : "",
                            cell.whole.empty() ? "" : " title=\"" + escapeHtml(cell.whole) + '"',
                            escapeHtml(cell.text));
      html += "</tr>";
    }
    return fmt::format(R"(<table class="rows"{}>{}</table>)", table.columns.empty() ? "" : R"( width="100%")",
                       html);
  }
};

}  // namespace

std::string escapeHtml(std::string_view text) {
  std::string html;
  for (const char c : Json::parse(dump(text)).get<std::string>()) {
    if (const auto special = std::string_view("&<>\"'").find(c); special != std::string_view::npos) {
      html += std::array{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"}.at(special);
    } else {
      html += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return html;
}

std::string htmlOf(const Report::Block& block) { return std::visit(BlockWriter(), block); }

std::string htmlOfTitle(const Report& report) {
  return fmt::format(R"(<h1>{}</h1><p class="muted">{}</p><p class="verdict {}">{}</p>)",
                     escapeHtml(report.title), escapeHtml(report.subtitle), classOf(report.verdict.tone),
                     escapeHtml(report.verdict.text));
}

std::string toHtml(const Report& report) {
  std::string body = htmlOfTitle(report);
  for (const auto& [title, blocks] : report.sections) {
    body += "\n<h2>" + escapeHtml(title) + "</h2>";
    for (const auto& block : blocks) body += "\n" + htmlOf(block);
  }
  return fmt::format(
      R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>KernelScope: {}</title><style>{}</style></head><body>
{}
</body></html>
)",
      escapeHtml(report.title), kStyle, body);
}

}  // namespace ks
