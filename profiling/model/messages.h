// What a supervisor and its worker say to each other. docs/architecture.md describes the exchange.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "profiling/model/listing.h"
#include "profiling/model/machine.h"
#include "profiling/model/request.h"

namespace ks {

/// What the worker is doing, so that a crash or a hang can be placed.
struct Phase {
  enum class Kind : std::uint8_t { Other, Reference, EdgeCase, EdgeCaseReference };

  std::string label{};  ///< for people, and the name of its NVTX range
  Kind kind = Kind::Other;
  std::string edgeCase{};
  std::string variant{};  ///< whose turn it is, while several are timed together
};

namespace message {

/// An op, and the kind of the input that it runs on, which the worker has been sent.
struct Subject {
  std::string op{};
  std::string inputKind{};
};

/// The settings of a run that every question about its cases carries.
struct CaseSettings {
  std::string runName{};  ///< for NVTX
  DeviceId referenceDevice{};
  Keep keep = Keep::Views;
  bool quick = false;
  bool isSweep = false;
  /// Check then gives a provisional result, from memory if nothing has changed, and Cancel is looked for.
  bool isInteractive = false;
};

// From the supervisor.

/// Carries the input's arrays. It has no answer.
struct SetInput {
  std::string kind{};
};
/// Answered by Resolved.
struct Resolve {
  Subject subject{};
  Params given{};
};
/// To a remote worker, this and LoadKernel carry the files as arrays. Both are answered by Loaded.
struct LoadOp {
  std::string path{};  ///< of an op's folder, or of a problem file
  DeviceId device{};
  double tolerance = 0;
  bool backward = false;
  std::string library{};  ///< as in LoadKernel
};
struct LoadKernel {
  std::string file{}, variant{};
  std::map<std::string, std::string> constants{};
  std::vector<std::string> ops{};
  DeviceId device{};
  std::string library{};  ///< an earlier worker's build, to be used in place of a new one
};
/// Answered by Result. Only Time takes more than one case.
struct RunCases {
  enum class Step : std::uint8_t { Check, Audit, EdgeCases, Time, Trace, Profile, Disassemble };

  Step step = Step::Check;
  Subject subject{};
  CaseSettings settings{};
  std::vector<Case> cases{};
};
/// Answered by Reproduction.
struct Reproduce {
  Subject subject{};
  CaseSettings settings{};
  Case failed{};
  std::string edgeCase{};  ///< blank for the user's own input
  bool shrink = false;
};
/// The worker starts another under the tool and lends it the stream, so the answer is that one's Catalogue.
struct Record {
  enum class Tool : std::uint8_t { Nsys, Ncu };

  Tool tool = Tool::Nsys;
  int launches = 0;  ///< of the call that ncu is to profile
};
/// Ends the worker under the tool. The first worker then sends Recording.
struct Finish {};
/// The question that is being answered may be given up, and then gets an Error. It has no answer of its own.
struct Cancel {};
/// The worker frees its device memory, and keeps the inputs and the reference's answer. It has no answer.
struct Release {};
/// The first question of a run for a worker that has served another. Answered by Resumed.
struct Resume {};

// From the worker, which also sends Catalogue when it starts, and Phase as it goes.

struct Resolved {
  Params params{};
};
struct Loaded {
  std::map<std::string, DeviceKind> deviceByOp{};  ///< the kind of device that the kernel runs on
  std::string unavailable{};                       ///< why it cannot run on this machine
  std::string library{};                           ///< blank if none was loaded
  bool isSerial = false;                           ///< as in KernelBuild
  std::vector<OpSpec> specs{};  ///< of a problem file: its op, and then that of its gradients
};
/// Carries the outputs to store, and the arrays of the picture.
struct Result {
  std::vector<Case> cases{};
  std::vector<Range> sharedRanges{};  ///< of timing, which the cases share; the first spans them all
  KernelProfile profile{};            ///< of Disassemble; of Profile, only the minimum traffic
};
/// Carries the input on which the case failed.
struct Reproduction {
  Params params{};
  std::string sizes{};
};
/// Carries the files that the tool wrote.
struct Recording {
  static constexpr const char* kNcuReport = "counters.ncu-rep";

  std::string problem{};
  bool isLasting = false;   ///< any other case would have the same problem
  KernelProfile profile{};  ///< what ncu's report holds
};
/// Ten times a second while the worker is busy.
struct Heartbeat {
  bool isSameCall = false;  ///< the kernel call of the last heartbeat has still not returned
};
/// In place of any answer. The supervisor throws it as an InputError or a MachineError.
struct Resumed {
  bool isFit = false;  ///< no file that it has loaded has changed since, and the device still works
};
struct Error {
  bool isInputError = false;
  std::string reason{};
  bool isCancelled = false;
};

using Body = std::variant<Heartbeat, Catalogue, Phase, SetInput, Resolve, LoadOp, LoadKernel, RunCases,
                          Reproduce, Record, Finish, Resolved, Loaded, Result, Reproduction, Recording, Error,
                          Cancel, Release, Resume, Resumed>;

/// The object holds the body's type as well as its fields.
Json encodeBody(const Body& body);
/// Throws MachineError for a type that this version does not know.
Body decodeBody(const Json& json);

}  // namespace message
}  // namespace ks
