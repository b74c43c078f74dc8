#include "profiling/model/run_folder.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <fstream>

#include <nlohmann/json.hpp>
#include "kernels/core/error.h"
#include "profiling/base/process.h"
#include "profiling/io/npy.h"
#include "profiling/io/source.h"
#include "profiling/model/migration.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

std::string plainName(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name.substr(0, 100);
}

fs::path makeDatedFolder(const std::string& label) {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  std::string stamp(32, '\0');
  stamp.resize(std::strftime(stamp.data(), stamp.size(), "%Y-%m-%d_%H-%M-%S", localtime_r(&now, &local)));
  std::error_code error;
  fs::create_directories(runsDirectory(), error);
  for (int attempt = 1; !error; ++attempt) {
    fs::path folder = runsDirectory() /
                      fmt::format("{}_{}{}", stamp, label, attempt > 1 ? fmt::format("_{}", attempt) : "");
    if (fs::create_directory(folder, error)) return folder;
  }
  throw MachineError(
      fmt::format("cannot make a run folder in {}: {}", runsDirectory().string(), error.message()));
}

fs::path makeNamedFolder(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder, error) && !(fs::is_directory(folder, error) && fs::is_empty(folder, error))) {
    throw InputError(fmt::format("{} already exists, and a run never overwrites anything; name a new folder",
                                 folder.string()));
  }
  fs::create_directories(folder, error);
  if (error) throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
  return folder;
}

// Writes a file into a subfolder of the run, which it makes if need be. Returns `path`.
std::string writeInside(const fs::path& folder, std::string path, std::string_view bytes) {
  std::error_code reportedByTheWrite;
  fs::create_directory((folder / path).parent_path(), reportedByTheWrite);
  writeAtomically(folder / path, bytes);
  return path;
}

}  // namespace

fs::path runsDirectory() {
  if (auto chosen = variable("KERNELSCOPE_RUNS"); !chosen.empty()) return chosen;
  const fs::path data = variable("XDG_DATA_HOME");
  return (data.empty() ? fs::path(variable("HOME")) / ".local/share" : data) / "kernelscope/runs";
}

bool isRunFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path / "run.json", ignored);
}

RunWriter::RunWriter(const fs::path& folder, const std::string& label, const RunManifest& manifest)
    : folder_(
          fs::absolute(folder.empty() ? makeDatedFolder(label) : makeNamedFolder(folder)).lexically_normal()),
      redacted_(manifest.request.placement.launcher),
      manifest_(manifest),
      // O_EXCL settles a race between two runs that were given the same empty folder.
      cases_(
          open((folder_ / "cases.jsonl").c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666)) {
  if (!cases_)
    throw InputError(fmt::format("cannot start a run in {}: {}", folder_.string(), lastSystemError()));
  finish(RunStatus::Unfinished);
}

std::string RunWriter::store(const std::string& name, const Array& array) {
  const std::string file = toNpy(array);
  const std::string hash = sha256(file);
  if (const auto found = pathByHash_.find(hash); found != pathByHash_.end()) return found->second;
  return pathByHash_[hash] =
             writeInside(folder_, fmt::format("arrays/{}-{}.npy", plainName(name), hash.substr(0, 16)), file);
}

void RunWriter::append(const Case& row) {
  lines_.push_back({row.group, row.variant, dump(toJson(redacted_(row))) + "\n"});
  writeAll(cases_, lines_.back().text, folder_ / "cases.jsonl");
}

void RunWriter::revise(std::span<const Case> rows) {
  std::string text;
  for (Line& line : lines_) {
    for (const Case& row : rows) {
      if (row.group == line.group && row.variant == line.variant)
        line.text = dump(toJson(redacted_(row))) + "\n";
    }
    text += line.text;
  }
  writeAtomically(folder_ / "cases.jsonl", text);
  cases_ = Descriptor(open((folder_ / "cases.jsonl").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
}

std::string RunWriter::storeFailure(const Case& row, const Arrays& tensors) {
  const std::string file = toSafetensors(tensors);
  return writeInside(
      folder_, fmt::format("failures/{}-{}.safetensors", plainName(row.variant), sha256(file).substr(0, 8)),
      file);
}

std::string RunWriter::storeCounters(const Case& row, const char* extension, std::string_view bytes) {
  return writeInside(
      folder_, fmt::format("counters/{}-{}{}", plainName(row.variant), sha256(bytes).substr(0, 8), extension),
      bytes);
}

std::string RunWriter::storeListing(const Case& row, const Listing& listing) {
  return storeCounters(row, ".json", dump(toJson(listing)));
}

void RunWriter::finish(RunStatus status) {
  manifest_.status = status;
  Json json{{"format", kRunFormat}};
  json.update(toJson(redacted_(manifest_)));
  writeAtomically(folder_ / "run.json", dump(json, 2) + "\n");
}

Run Run::load(const fs::path& folder) {
  if (!isRunFolder(folder)) {
    std::error_code ignored;
    throw InputError(folder.string() + (fs::exists(folder, ignored)
                                            ? " is not a run folder: it has no run.json"
                                            : " does not exist"));
  }
  Run run{.folder = folder, .manifest = {}, .cases = {}, .warnings = {}};
  try {
    const Json json = Json::parse(readFile(folder / "run.json"));
    if (const int format = json.at("format"); format > kRunFormat) {
      throw InputError(fmt::format("{} has format {}, and this KernelScope reads up to {}; update it",
                                   folder.string(), format, kRunFormat));
    }
    run.manifest = manifestFromJson(json);
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", (folder / "run.json").string(), error.what()));
  }

  std::ifstream lines(folder / "cases.jsonl");
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    try {
      run.cases.push_back(caseFromJson(Json::parse(line), run.manifest));
    } catch (const std::exception&) {
      run.warnings.push_back(
          fmt::format("line {} of cases.jsonl is cut or damaged, and was left out", number));
    }
  }
  run.redact();
  return run;
}

void Run::redact() {
  const Redaction redacted(manifest.request.placement.launcher);
  manifest = redacted(std::move(manifest));
  for (Case& row : cases) row = redacted(std::move(row));
}

fs::path Run::fileAt(const std::string& path) const {
  const fs::path relative = fs::path(path).lexically_normal();
  if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
    throw InputError(fmt::format("the file '{}' lies outside the run folder", path));
  return folder / relative;
}

Array Run::array(const std::string& path) const { return parseFile(fileAt(path), fromNpy); }

std::shared_ptr<const Listing> Run::listingOf(const Case& row) const {
  auto listing = std::make_shared<Listing>();
  if (!row.counters || row.counters->listing.empty()) return listing;
  if (const auto found = importedListings.find(row.counters->listing); found != importedListings.end())
    return found->second;
  const fs::path file = fileAt(row.counters->listing);
  try {
    fromJson(Json::parse(readFile(file)), *listing);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{} is damaged: {}", file.string(), error.what()));
  }
  return listing;
}

fs::path Run::ncuReportOf(const Case& row) const {
  if (!importedListings.empty()) return folder;
  return row.counters && !row.counters->report.empty() ? fileAt(row.counters->report) : fs::path();
}

}  // namespace ks
