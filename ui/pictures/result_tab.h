#pragma once

#include <QLabel>
#include <QStackedLayout>
#include <map>

#include "ui/models/job.h"
#include "ui/pictures/result_view.h"
#include "ui/widgets/case_view.h"
#include "ui/widgets/log_view.h"

namespace ks::ui {

/// The picture that the op's spec asks for, or else why there is none.
class ResultTab : public CaseView {
  Q_OBJECT

 public:
  ResultTab();
  void present(const Selection& selection) override;
  void clear() override;
  /// As soon as the picture is there.
  void goToError();

 private:
  ResultView* viewOfKind(const std::string& kind);
  void explain(const QString& message, const std::string& log = {});

  QStackedLayout* stack_;
  QLabel* message_;
  LogView* log_;
  QWidget* copy_;
  std::map<std::string, ResultView*> views_;
  bool errorWanted_ = false;
  Job reading_{this, Job::kPicture};
};

}  // namespace ks::ui
