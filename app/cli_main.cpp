#include <CLI/CLI.hpp>

#include "app/cli/commands.h"
#include "app/cli/completion.h"
#include "profiling/base/version.h"
#include "profiling/user_code/kernel_kind.h"

namespace {

using ks::cli::Arguments;

// One value each time, so that a flag never swallows the op names after it.
void addRepeatable(CLI::App& command, const char* name, std::vector<std::string>& values, const char* type,
                   const std::string& help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void addPath(CLI::App& command, const char* name, std::filesystem::path& path, const char* type,
             const char* help) {
  command.add_option_function<std::string>(
             name, [&path](const std::string& text) { path = text; }, help)
      ->type_name(type);
}

void addInputOptions(CLI::App& command, ks::InputOptions& options, bool pairs) {
  for (const ks::InputFlag& flag : ks::inputFlags()) {
    if (flag.forPairs && !pairs) continue;
    const std::string name = "--" + flag.name;
    const auto set = [&options, &flag](const std::string& text) { flag.set(options, text); };
    if (flag.valueName.empty()) {
      command.add_flag_callback(name, [set] { set(""); }, flag.help);
      continue;
    }
    CLI::Option* option =
        command.add_option_function<std::string>(name, set, flag.help)->type_name(flag.valueName);
    if (flag.name == "port") option->trigger_on_parse();
  }
}

void addPlacement(CLI::App& command, ks::Placement& placement) {
  command
      .add_option("--launcher", placement.launcher,
                  "The remote command that starts the worker, such as \"ssh host\" or \"srun --gpus=1\"")
      ->type_name("COMMAND");
  command
      .add_option("--worker", placement.worker,
                  "Where kernelscope-worker is there (default: as here, or on PATH)")
      ->type_name("PATH");
  command
      .add_option("--python", placement.python,
                  "A Python in which the package kernelscope is installed (default: the one that came with "
                  "this program)")
      ->type_name("PATH");
}

void addRunOptions(CLI::App& command, Arguments& arguments) {
  ks::Request& request = arguments.request;
  addRepeatable(
      command, "--variant", request.variants, "NAME",
      "Run only this variant, beside the reference; torch.compile and torch.eager add the op in PyTorch");
  addRepeatable(command, "--kernel", request.kernels, "FILE",
                "Add your " + ks::listExtensions(ks::FileRole::Kernel) + " file as a variant");
  CLI::Option* stress =
      command.add_flag("--stress", request.stress,
                       "Run the long set of edge cases, with large sizes, and shrink an input that fails");
  command
      .add_flag_callback(
          "--no-stress", [&request] { request.edgeCases = false; },
          "Check your kernels on the input alone, with no edge cases")
      ->excludes(stress);
  command.add_flag("--sanitize", request.placement.sanitize,
                   "Run under compute-sanitizer, which sees reads out of bounds");
  command.add_flag("--nsys", request.nsys,
                   "Run the cases once more under Nsight Systems, and keep its trace");
  command.add_flag("--ncu", request.ncu,
                   "Profile under Nsight Compute, and say why each kernel is not faster");
  addRepeatable(command, "--ncu-variant", request.ncuVariants, "NAME",
                "Profile this variant (default: your kernels and those of --variant, or else all)");
  addPlacement(command, request.placement);
  command
      .add_option_function<std::string>(
          "--device", [&](const std::string& text) { request.device = ks::DeviceId::parse(text); },
          "Default: the first GPU, or else the CPU")
      ->type_name("cpu|cuda:N");
  command
      .add_option("--timeout", request.timeoutSeconds, "The longest that one call may take (default: 300)")
      ->type_name("SECONDS");
  command.add_flag("--quick", request.quick, "Check fully, but take only a few samples");
  addPath(command, "--out", request.out, "DIR", "A new folder for the run");
}

CLI::App& addCommand(CLI::App& app, Arguments& arguments, const char* name, const char* help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.add_flag("--json", arguments.json, "Print the result as JSON");
  return command;
}

void addOnePath(CLI::App& command, Arguments& arguments, const char* name, const char* help) {
  command.add_option(name, arguments.paths, help)->required()->expected(1)->allow_extra_args(false);
}

void addCommands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const char* name, const char* help) -> CLI::App& {
    return addCommand(app, arguments, name, help);
  };
  CLI::App& open = add("open", "Show inputs, runs or traces in the window");
  open.add_option("PATH", arguments.paths,
                  "Clouds, the images of a pair, a folder of either, tensors, a kernel, an op's folder, a "
                  "run, a trace or a .ncu-rep");
  addInputOptions(open, arguments.inputOptions, true);

  addPlacement(add("list", "List the ops, with their variants and parameters, and the devices"),
               arguments.request.placement);

  CLI::App& inspect = add("inspect", "Say what an input holds, or diagnose the kernels of a .ncu-rep");
  inspect
      .add_option("FILE", arguments.paths,
                  "Clouds, the left image of a pair, a folder of either, tensors, or a .ncu-rep")
      ->required();
  addInputOptions(inspect, arguments.inputOptions, true);

  CLI::App& run = add("run", "Check and time ops' variants beside their references");
  run.add_option("OP", arguments.request.ops,
                 "As `list` names them, or the folder or the problem file of your own")
      ->required();
  run.add_flag("--backward", arguments.request.backward, "Check and time a problem file's gradients too");
  run.add_option("--tolerance", arguments.request.tolerance,
                 "The relative tolerance of your own op; from 0.001 it allows TF32 and 16-bit arithmetic")
      ->type_name("SHARE")
      ->check(CLI::PositiveNumber);
  // For kernelscope.check alone, so the help leaves it out.
  run.add_option_function<std::string>("--worker-socket",
                                       [&](const std::string& path) {
                                         arguments.request.placement.socket = path;
                                         arguments.request.isFromPython = true;
                                       })
      ->group("");
  addRepeatable(run, "--input", arguments.paths, "FILE",
                "A cloud, a left image, a folder or tensors; several clouds make a batch (default: the "
                "built-in sample)");
  addInputOptions(run, arguments.inputOptions, true);
  addRepeatable(run, "--set", arguments.sets, "NAME=VALUE", "Set a parameter, or a kernel's constant");
  addRepeatable(run, "--sweep", arguments.sweeps, "NAME=A,B,C",
                "Run with each value of a parameter, or of a kernel's constant");
  run.add_option_function<std::string>(
         "--keep",
         [&](const std::string& keep) {
           arguments.request.keep = keep == "full" ? ks::Keep::Full : ks::Keep::Views;
         },
         "Store whole arrays, however large, or only what the views need")
      ->check(CLI::IsMember({"full", "views"}));
  addRunOptions(run, arguments);

  CLI::App& bench = add("bench", "Time the standard workloads");
  bench.add_option("OP", arguments.request.ops, "Default: all");
  addRepeatable(bench, "--input", arguments.paths, "SWEEP",
                "The LiDAR sweep to make workloads from (default: the built-in one)");
  addInputOptions(bench, arguments.inputOptions, false);
  addRepeatable(bench, "--workload", arguments.request.workloads, "OP/NAME",
                "Run only this workload. OP/cliffs sweeps the cloud and the sizes of fps, ball_query, knn, "
                "chamfer or voxelize");
  addRepeatable(bench, "--set", arguments.sets, "NAME=VALUE", "Set the precision, or a kernel's constant");
  addRepeatable(bench, "--sweep", arguments.sweeps, "NAME=A,B,C",
                "Run with each value of the precision, or of a kernel's constant");
  addRunOptions(bench, arguments);
}

void addFileCommands(CLI::App& app, Arguments& arguments) {
  const auto add = [&](const char* name, const char* help) -> CLI::App& {
    return addCommand(app, arguments, name, help);
  };
  CLI::App& created = add("new", "Write a kernel, an op or a problem file, to edit");
  created
      .add_option("OP", arguments.request.ops,
                  "As `list` names them, or the folder or the problem file of your own; or a new op's name")
      ->expected(1)
      ->allow_extra_args(false);
  addPath(created, "--out", arguments.request.out, "FILE.{py,cu,cpp,h} or FOLDER",
          "A new file for the kernel; .h gets the header, to build a library yourself. A path with no "
          "extension gets the folder of a new op");
  created.add_flag("--problem", arguments.newProblem, "Write a problem file, in KernelBench's convention")
      ->excludes("OP");
  created.get_option("--out")->required();

  CLI::App& exported = add("export", "Save a run's sampled points as PLY, or its disparity as PFM");
  addOnePath(exported, arguments, "RUN", "A run folder");
  addPath(exported, "--out", arguments.request.out, "FILE.{ply,pfm}", "Where to save it");
  exported.get_option("--out")->required();
  exported
      .add_option("--case", arguments.row,
                  "The row, from 0 (default: the first right one that has such a result)")
      ->type_name("N");

  CLI::App& screenshot = add("screenshot", "Save a picture of the window showing a run; needs no display");
  addOnePath(screenshot, arguments, "RUN", "A run folder, a trace or a .ncu-rep");
  addPath(screenshot, "--out", arguments.request.out, "FILE.png", "Where to save it");
  screenshot.get_option("--out")->required();
  const auto passOn = [&](const std::string& name, const char* type, const char* help) {
    const auto remember = [&arguments, name](const std::string& value) {
      arguments.windowFlags.push_back(name + "=" + value);
    };
    screenshot.add_option_function<std::string>(name, remember, help)->type_name(type);
  };
  passOn("--tab", "result|timing|trace|evidence|roofline|counters|source", "Default: result");
  passOn("--case", "N", "The row to select, from 0 (default: the first failure, or else the fastest)");
  passOn("--size", "WxH", "Default: 1440x900");
}

void addReadingCommands(CLI::App& app, Arguments& arguments) {
  constexpr const char* kFormats = "FILE.{html,pdf,csv,json,md}";
  CLI::App& report = addCommand(app, arguments, "report", "Write a report on a run");
  addOnePath(report, arguments, "RUN", "A run folder, or the JSON of nvbench or Google Benchmark");
  addPath(report, "--out", arguments.request.out, kFormats, "Its ending chooses the format");
  report.get_option("--out")->required();
  report.add_flag("--samples", arguments.samples, "In a .csv file, give every raw sample, not the summary");
  report.add_option("--baseline", arguments.baseline, "An earlier run, to set each time against")
      ->type_name("RUN");
  report
      .add_option("--speedup-over", arguments.speedupOver, "The base of the speed-ups (default: reference)")
      ->type_name("VARIANT");

  CLI::App& compare = addCommand(app, arguments, "compare",
                                 "Say what changed between two runs or traces; exit with 1 on a regression");
  compare
      .add_option("OLD_NEW", arguments.paths,
                  "Two run folders, JSON reports, or files of nvbench or Google Benchmark; or two traces")
      ->required()
      ->expected(2)
      ->allow_extra_args(false);
  compare
      .add_option("--threshold", arguments.threshold, "The slowdown that counts as a regression (default: 5)")
      ->type_name("PERCENT");
  compare
      .add_option("--steps", arguments.steps,
                  "The steps in each trace (default: those that torch.profiler marked)")
      ->type_name("OLD,NEW");
  compare.add_option("--top", arguments.top, "Rows in each table on traces; 0 for all (default: 15)")
      ->type_name("N");
  addPath(compare, "--out", arguments.request.out, kFormats, "Write it as a report too");

  CLI::App& trace = addCommand(app, arguments, "trace", "Sum up a trace's kernels, operators and ranges");
  addOnePath(trace, arguments, "FILE",
             "An .nsys-rep, its .sqlite, Chrome JSON (gzipped or not), or a run folder");
  trace.add_option("--from", arguments.fromMs, "Only from this time on")->type_name("MS");
  trace.add_option("--to", arguments.toMs, "Only up to this time")->type_name("MS");
  trace.add_option("--top", arguments.top, "Rows in each table; 0 for all (default: 15)")->type_name("N");
  trace.add_flag("--projection", arguments.projection,
                 "List each range with the span of the GPU work that it launched");
  addPath(trace, "--out", arguments.request.out, "FILE.{json,csv}",
          "Write the whole trace as Chrome JSON, for Perfetto, or the tables as CSV");
}

void addSetUpCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& doctor = addCommand(app, arguments, "doctor",
                                "Check this machine's tools, or say why an extension did not build");
  doctor
      .add_option("--python", arguments.request.placement.python,
                  "The Python to check for your kernels (default: the one that came with this program)")
      ->type_name("PATH");
  doctor.add_option("LOG,--log", arguments.paths, "A failed build's output, or - for standard input")
      ->type_name("FILE")
      ->expected(1)
      ->allow_extra_args(false);
  app.add_subcommand("completion", "Print the script that completes these commands in a shell")
      ->add_option("SHELL", arguments.shell)
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
}

int dispatch(int argc, char** argv) {
  CLI::App app(
      "Checks and times CUDA kernels beside their libtorch references. With no command, opens the window.",
      "kernelscope");
  app.set_version_flag("--version", std::string("kernelscope ") + ks::kVersion);
  app.require_subcommand(0, 1);
  Arguments arguments;
  addCommands(app, arguments);
  addReadingCommands(app, arguments);
  addFileCommands(app, arguments);
  addSetUpCommands(app, arguments);
  if (argc > 1 && std::string_view(argv[1]) == "__complete") {
    ks::cli::printCompletions(app, {argv + 2, argv + argc});
    return ks::kFine;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ks::kFine : ks::kBadInput;
  }
  if (app.got_subcommand("completion")) {
    std::fputs(ks::resource("kernelscope." + arguments.shell), stdout);
    return ks::kFine;
  }
  if (app.got_subcommand("doctor")) return ks::cli::diagnose(arguments);
  if (app.got_subcommand("list")) return ks::cli::list(arguments);
  if (app.got_subcommand("new")) return ks::cli::newKernel(arguments);
  if (app.got_subcommand("inspect")) return ks::cli::inspect(arguments);
  if (app.got_subcommand("export")) return ks::cli::exportResult(arguments);
  if (app.got_subcommand("report")) return ks::cli::report(arguments);
  if (app.got_subcommand("compare")) return ks::cli::compare(arguments);
  if (app.got_subcommand("trace")) return ks::cli::trace(arguments);
  if (app.got_subcommand("screenshot")) return ks::cli::screenshot(arguments);
  arguments.request.bench = app.got_subcommand("bench");
  if (arguments.request.bench || app.got_subcommand("run")) return ks::cli::run(std::move(arguments));
  return ks::cli::open(arguments);
}

}  // namespace

int main(int argc, char** argv) { return ks::guardedMain(dispatch, argc, argv); }
