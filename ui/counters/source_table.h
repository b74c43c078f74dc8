#pragma once

#include <QStandardItemModel>
#include <QTableView>

#include "profiling/model/listing.h"

namespace ks::ui {

/// A source file, with each line's samples, stall reasons and excess traffic in the margin.
class SourceTable : public QTableView {
  Q_OBJECT

 public:
  enum Column : std::uint8_t { kLine, kSamples, kStalls, kExcess, kText, kColumns };

  SourceTable();

  /// Without the file's text, it lists the lines that have instructions. `flawed` are marked.
  void setSource(const std::string& file, const Listing& listing, std::span<const Instruction> code,
                 std::span<const Bottleneck> flawed);
  /// A line of HTML for each line of the text.
  void setHighlighted(const QStringList& lines);
  /// 0 if there is none.
  int currentLine() const;
  void selectLine(int line);

 signals:
  void lineChanged();

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void addLine(int line, const QString& text, const InstructionCosts& costs, double allSamples);

  QStandardItemModel* lines_ = new QStandardItemModel(0, kColumns, this);
  int textWidth_ = 0;
};

}  // namespace ks::ui
