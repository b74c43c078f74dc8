#pragma once

#include <QLabel>
#include <QStackedLayout>
#include <map>

#include "ui/models/job.h"
#include "ui/models/recent_values.h"
#include "ui/pictures/item_chooser.h"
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
  /// If the picture is still being read, this happens as soon as it is shown.
  void goToError();
  /// Null while an explanation is shown in the place of a picture.
  ResultView* currentView() const;

 private:
  /// The run's folder, the variant with its verdict, the picture's arrays on both sides, and the outputs.
  using PictureKey =
      std::tuple<std::filesystem::path, std::string, Verdict, ArrayPaths, ArrayPaths, ArrayPaths>;
  static constexpr std::size_t kMaxRecentPictures = 16;

  void showItem();
  ResultView* viewOfKind(const PictureKind& kind);
  void explain(const QString& message, const std::string& log = {});

  std::shared_ptr<const Run> run_;
  const Case *reference_ = nullptr, *row_ = nullptr;  ///< in that run
  RecentValues<PictureKey, ResultView::Showing> recent_{kMaxRecentPictures};
  ItemChooser* items_ = new ItemChooser("result-item");
  QStackedLayout* stack_ = new QStackedLayout;
  QLabel* message_;
  LogView* log_;
  QWidget* copy_;
  std::map<const PictureKind*, ResultView*> views_;
  bool errorWanted_ = false;
  Job reading_{this, Job::kPicture};
};

}  // namespace ks::ui
