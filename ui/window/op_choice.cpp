#include "ui/window/op_choice.h"

#include <bit>

#include "ui/models/text.h"

namespace ks::ui {

OpChoice::OpChoice(const Parts& parts) : parts_(parts), box_(parts.bar->op()) {
  connect(box_, &QComboBox::currentIndexChanged, this, &OpChoice::follow);
  connect(&parts.kernels->code(), &UserCode::changed, this, &OpChoice::fill);
}

void OpChoice::setBuiltIn(std::vector<OpSpec> specs) {
  builtIn_ = std::move(specs);
  fill();
}

const OpSpec* OpChoice::op() const {
  return box_->currentIndex() < 0 ? nullptr : &specs_.at(box_->currentIndex());
}

bool OpChoice::choose(const std::string& name) {
  box_->setCurrentText(qt(name));
  return box_->currentText() == qt(name);
}

bool OpChoice::chooseOpOf(const Run& run, const Case& row) {
  const auto path = run.manifest.opFolders.find(row.op);
  std::optional<ClosedOp> closed({run.specOf(row), path != run.manifest.opFolders.end() ? path->second : ""});
  if (run.manifest.isImported() || !closed->spec.isUsers() || isOpen(*closed)) closed.reset();
  const auto keyOf = [](const auto& op) { return op ? op->spec.name + " " + op->path : ""; };
  if (keyOf(closed) != keyOf(closed_)) {
    closed_ = std::move(closed);
    fillAndChoose(qt(row.op));
  }
  return choose(row.op);
}

bool OpChoice::isOpen(const ClosedOp& op) const {
  return std::ranges::any_of(parts_.kernels->code().items(), [&](const UserCode::Item& item) {
    return item.spec && item.used && (item.spec->name == op.spec.name || item.name == op.path);
  });
}

QString OpChoice::whyClosed() const {
  if (!closed_ || op() != &specs_.back()) return {};
  return closed_->path.empty() ? tr("%1 was defined by a Python program. To run it again, run that program.")
                                     .arg(qt(op()->name))
                               : tr("%1 is not a built-in op. To run it again, open %2.")
                                     .arg(qt(op()->name), qt(closed_->path));
}

void OpChoice::fillAndChoose(const QString& chosen) {
  if (closed_ && isOpen(*closed_)) closed_.reset();
  {
    const QSignalBlocker whileFilling(box_);
    specs_ = builtIn_;
    const auto add = [&](const OpSpec& spec) {
      std::erase_if(specs_, [&](const OpSpec& builtIn) { return builtIn.name == spec.name; });
      specs_.push_back(spec);
    };
    for (const auto& item : parts_.kernels->code().items()) {
      if (item.spec && item.used) add(*item.spec);
    }
    if (closed_) add(closed_->spec);
    box_->clear();
    for (const auto& spec : specs_) {
      box_->addItem(qt(spec.name));
      box_->setItemData(box_->count() - 1, plainTip(qt(spec.title)), Qt::ToolTipRole);
    }
    if (!runnableOps().empty()) choose(fittingOp().name);
    box_->setCurrentText(chosen);
  }
  follow();
}

void OpChoice::follow() {
  const OpSpec* spec = op();
  if (spec == nullptr) return;
  box_->setToolTip(plainTip(whyClosed().isEmpty() ? qt(spec->title) : whyClosed()));
  const bool suited = parts_.inputs->fitOf(*spec) > 0;
  parts_.inputs->selectInputFor(*spec);
  parts_.params->setOp(parts_.kernels->code().withConstants(*spec));
  emit changed(!suited);
}

const OpSpec& OpChoice::fittingOp() const {
  return *std::ranges::max_element(runnableOps(), {},
                                   [&](const OpSpec& spec) { return parts_.inputs->fitOf(spec); });
}

void OpChoice::suitInput() {
  if (std::exchange(closed_, {})) fill();
  if (op() != nullptr && parts_.inputs->fitOf(*op()) < parts_.inputs->fitOf(fittingOp()))
    choose(fittingOp().name);
}

std::vector<std::string> OpChoice::fittingOps() const {
  std::vector<std::string> names;
  for (const OpSpec& spec : runnableOps()) {
    if (parts_.inputs->fitOf(spec) > 0) names.push_back(spec.name);
  }
  return names;
}

bool OpChoice::canSweepSize() const {
  return op() != nullptr && op()->findParam("points") != nullptr && parts_.inputs->fitOf(*op()) == 1 &&
         parts_.inputs->kind() == kCloud;
}

void OpChoice::typeSizes() {
  constexpr std::int64_t kSmallest = 64;
  constexpr std::int64_t kOfTheSample = 1 << 16;
  constexpr std::int64_t kLargest = 1 << 20;
  auto settings = parts_.params->settings();
  std::erase_if(settings, [](const Request::Setting& setting) { return setting.first == "points"; });
  const auto input = parts_.inputs->input();
  const auto cloud = input ? input->facts.cloud : std::nullopt;
  const std::int64_t whole = cloud ? cloud->finitePoints / cloud->clouds : kOfTheSample;
  // By default they would rise with the size, and then fall.
  if (std::ranges::count(settings, "samples", &Request::Setting::first) == 0 &&
      op()->findParam("samples") != nullptr) {
    const auto samples =
        std::bit_floor(static_cast<std::uint64_t>(std::clamp<std::int64_t>(whole / kSmallest, 16, 256)));
    settings.emplace_back("samples", std::vector<std::string>{std::to_string(samples)});
  }
  // No cloud may have fewer points than are taken from it.
  std::int64_t least = kSmallest;
  for (const auto& [name, values] : settings) {
    const ParamSpec* param = op()->findParam(name);
    if (param == nullptr || param->limit == ParamSpec::Limit::None) continue;
    for (const auto& value : values)
      least = std::max<std::int64_t>(least, qt(value).toLongLong() + param->sparePoints());
  }
  const std::int64_t most = std::max(std::min(whole, kLargest), 16 * std::min(least, kLargest));
  std::vector<std::string> sizes;
  for (std::int64_t size = least; 3 * size < 2 * most; size *= 4) sizes.push_back(std::to_string(size));
  sizes.push_back(std::to_string(most));
  settings.emplace_back("points", sizes);
  parts_.params->setSettings(op()->name, settings);
}

Request OpChoice::request(std::vector<std::string> ops) const {
  Request request = parts_.bar->request();
  request.ops = std::move(ops);
  parts_.kernels->code().addTo(request);
  if (parts_.inputs->input()) request.inputs = {parts_.inputs->input()};
  request.settings = parts_.params->shownSettings();
  return request;
}

}  // namespace ks::ui
