#pragma once

#include <QLabel>
#include <QPlainTextEdit>
#include <QStackedLayout>
#include <map>

#include "ui/views/case_view.h"
#include "ui/views/result_view.h"

namespace ks::ui {

/// The picture that the op's spec asks for, or else why there is none.
class ResultTab : public CaseView {
  Q_OBJECT

 public:
  ResultTab();
  void present(const Run& run, const Case& row) override;

 private:
  ResultView* viewOfKind(const std::string& kind);
  void explain(const QString& message, const std::string& log = {});

  QStackedLayout* stack_;
  QLabel* message_;
  QPlainTextEdit* log_;
  std::map<std::string, ResultView*> views_;
};

}  // namespace ks::ui
