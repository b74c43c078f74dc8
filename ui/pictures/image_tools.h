// What the views that are made of images share.
#pragma once

#include <QGridLayout>
#include <QPushButton>
#include <QSpinBox>
#include <array>
#include <functional>

#include "ui/scene/image_scene.h"
#include "ui/widgets/panel.h"

namespace ks::ui {

inline constexpr Rgb kSelected{255, 255, 255};

/// Calls `clicked` and `hovered` with the image's coordinates under the mouse.
void followMouse(const PanelOf<ImageScene>& part, const std::function<void(Spot)>& clicked,
                 const std::function<void(Spot)>& hovered);

/// Three columns, or for wide images two. `parts` are the top row's three and then the reference, the kernel
/// and their difference. Unless they differ, that is hidden, and the third part takes its place too.
void arrangeSix(QGridLayout& grid, const std::array<QWidget*, 6>& parts, bool wideImages,
                bool differs = true);
inline bool isWide(Size image) { return 2 * std::int64_t{image.width} > 5 * std::int64_t{image.height}; }

/// "level 0"
QSpinBox* numberPicker(const QString& name, const QString& label);
QPushButton* worstErrorButton(const QString& name);
/// Enables that button, or says why there is nowhere to go.
void offerWorstError(QPushButton& button, bool exists);
/// One line, which gives way when the window is narrow.
QLabel* readout(const QString& name);

}  // namespace ks::ui
