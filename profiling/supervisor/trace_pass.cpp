#include "profiling/supervisor/trace_pass.h"

#include <fmt/format.h>

#include "profiling/base/files.h"
#include "profiling/model/wording.h"
#include "profiling/trace/nsys.h"

namespace ks {

void recordTrace(RunContext& context, const Plan& plan) {
  const auto announce = [&](const std::string& phase) {
    context.observer.progress({RunProgress::Step::Tracing, "Nsight Systems", phase});
  };
  const Run run = Run::load(context.writer.folder());
  std::string problem;
  const auto trace = [&](const Case& row) {
    announce(rangeNameOf(row));
    const message::RunCases question{message::RunCases::Step::Trace, {}, context.caseSettings(), {row}};
    const Message answer = askAbout(context.connection, plan.groups.at(row.group), question);
    const Case& traced = answer.expect<message::Result>().cases.at(0);
    if (!isRight(traced.judgement.verdict) && problem.empty())
      problem = fmt::format("Under nsys, {} failed: {}.", rangeNameOf(row), traced.judgement.reason);
  };
  try {
    announce("starting");
    const Message recording = context.connection.record({}, [&] {
      for (const Case& row : run.cases) {
        if (row.headline() != nullptr) trace(row);
      }
      announce("writing the trace");
    });
    for (const char* name : {kNsysReport, kNsysExport}) {
      const auto bytes = recording.arrays.at(name).bytes();
      writeAtomically(run.folder / name,
                      std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
    }
    if (problem.empty()) problem = recording.expect<message::Recording>().problem;
  } catch (const ConnectionLost&) {
    throw;
  } catch (const std::runtime_error& error) {
    problem = error.what();
    context.connection.drop();
  }
  if (!problem.empty()) context.writer.noteTraceProblem(problem);
}

}  // namespace ks
