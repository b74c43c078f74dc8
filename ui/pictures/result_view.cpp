#include "ui/pictures/result_view.h"

#include "ui/pictures/attention_view.h"
#include "ui/pictures/captured_attention_view.h"
#include "ui/pictures/maps_view.h"
#include "ui/pictures/neighbours_view.h"
#include "ui/pictures/picks_view.h"
#include "ui/pictures/points_view.h"

namespace ks::ui {
namespace {

template <class View>
ResultView* make() {
  return new View;
}

}  // namespace

QString ResultView::reportCaption(const Panel& panel) const { return panel.caption(); }

ResultView* makeResultView(const PictureKind& kind) {
  static const std::map<const PictureKind*, ResultView* (*)()> kWidgets{
      {&kPicksPicture, make<PicksView>},         {&kNeighboursPicture, make<NeighboursView>},
      {&kAttentionPicture, make<AttentionView>}, {&kCapturedAttentionPicture, make<CapturedAttentionView>},
      {&kMapsPicture, make<MapsView>},           {&kPointsPicture, make<PointsView>},
  };
  return kWidgets.at(&kind)();
}

}  // namespace ks::ui
