#include <algorithm>
#include <cctype>

#include <nlohmann/json.hpp>
#include "profiling/report/writers.h"

namespace ks {
namespace {

// Against tags, emphasis, links, mentions and emoji, in GitHub's dialect too.
std::string escaped(std::string_view raw) {
  const std::string text = Json::parse(dump(raw));
  const auto isLetter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  const auto afterDigits = text.find_first_not_of("0123456789 ");
  std::string markdown;
  for (std::size_t i = std::min(text.find_first_not_of(' '), text.size()); i < text.size(); ++i) {
    const char c = text[i];
    if (const auto special = std::string_view("&<>").find(c); special != std::string_view::npos) {
      markdown += std::array{"&amp;", "&lt;", "&gt;"}.at(special);
      continue;
    }
    const bool startsList =
        i == afterDigits && std::string_view("-+.)=").find(c) != std::string_view::npos && !isLetter(i + 1);
    const bool startsLink = (c == ':' && i + 1 < text.size() && text[i + 1] != ' ' &&
                             std::isdigit(static_cast<unsigned char>(text[i + 1])) == 0) ||
                            (c == '.' && markdown.ends_with("www"));
    if (startsList || startsLink || std::string_view("\\`*[]#|~$@!").find(c) != std::string_view::npos ||
        (c == '_' && !(isLetter(i - 1) && isLetter(i + 1))))
      markdown += '\\';
    markdown += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return markdown;
}

struct MarkdownBlockWriter {
  std::string operator()(const Report::Text& text) const { return escaped(text.text) + "\n\n"; }
  std::string operator()(const Report::Heading& heading) const {
    return "### " + escaped(heading.text) + "\n\n";
  }
  std::string operator()(const Report::Command& command) const {
    std::string fence = "```";
    while (command.text.find(fence) != std::string::npos) fence += '`';
    return fence + "sh\n" + command.text + "\n" + fence + "\n\n";
  }
  std::string operator()(const ChartModel& /*chart*/) const { return ""; }
  std::string operator()(const Report::Pictures& /*pictures*/) const { return ""; }
  std::string operator()(const Table& table) const {
    if (table.rows.empty()) return "";
    std::string head = "|";
    std::string rest = "|";
    for (std::size_t column = 0; column < table.rows[0].size(); ++column) {
      head += " " + (table.columns.empty() ? "" : escaped(table.columns[column].label)) + " |";
      rest += "---|";
    }
    for (const auto& row : table.rows) {
      rest += "\n|";
      for (const Cell& cell : row)
        rest +=
            cell.tone == Tone::Bad ? " **" + escaped(cell.text) + "** |" : " " + escaped(cell.text) + " |";
    }
    return head + "\n" + rest + "\n\n";
  }
};

}  // namespace

std::string toMarkdown(const Report& report) {
  std::string markdown = "# " + escaped(report.title) + "\n\n" + escaped(report.subtitle) + "\n\n**" +
                         escaped(report.verdict.text) + "**\n\n";
  for (const auto& [title, blocks] : report.sections) {
    std::string body;
    for (const auto& block : blocks) {
      // The tables and notes under a chart say nothing without its problem's name.
      if (const auto* chart = std::get_if<ChartModel>(&block);
          chart != nullptr && &block != &blocks.back() && !std::holds_alternative<ChartModel>(*(&block + 1)))
        body += "**" + escaped(chart->title) + "**\n\n";
      body += std::visit(MarkdownBlockWriter(), block);
    }
    if (!body.empty()) markdown += "## " + escaped(title) + "\n\n" + body;
  }
  markdown.pop_back();
  return markdown;
}

}  // namespace ks
