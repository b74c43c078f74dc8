#include "ui/scene/opengl.h"

#include <future>
#include <regex>

#include "ui/scene/canvas.h"

namespace ks::ui {

std::string nameOpenGl() {
  std::packaged_task<std::string(Canvas&)> ask([](Canvas& canvas) {
    const auto renderer = makeRenderer();
    canvas.draw(renderer, {8, 8});
    const std::string report = renderer->GetRenderWindow()->ReportCapabilities();
    canvas.release(renderer);
    std::smatch found;
    std::regex_search(report, found,
                      std::regex("OpenGL renderer string: *(.*)\nOpenGL version string: *(.*)"));
    return found.empty() ? "unnamed" : found.format("$1, OpenGL $2");
  });
  auto answer = ask.get_future();
  Canvas::shared()->post(std::ref(ask));
  return answer.get();
}

}  // namespace ks::ui
