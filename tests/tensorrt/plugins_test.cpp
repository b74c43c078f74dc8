// Takes each plugin through its whole life, as TensorRT would. On a GPU they are those of the built library.
// On the CPU they are the same classes round the CPU's launchers.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <list>

#include "kernels/bindings/tensorrt/creator.h"
#include "kernels/bindings/tuned.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"
#include "tests/tensorrt/stage.h"

namespace ks::test {
namespace {

using namespace nvinfer1;
using Plugin = std::unique_ptr<IPluginV3>;

DataType typeOf(DType type) {
  return std::map<DType, DataType>{{DType::Float32, DataType::kFLOAT},
                                   {DType::Float16, DataType::kHALF},
                                   {DType::BFloat16, DataType::kBF16},
                                   {DType::Int32, DataType::kINT32},
                                   {DType::Int64, DataType::kINT64}}
      .at(type);
}

Log& theLog() {
  static Log log;
  return log;
}

std::vector<IPluginCreatorV3One*> creatorsOfTheLibrary() {
  void* library = dlopen(KS_PLUGIN_LIBRARY, RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  reinterpret_cast<void (*)(ILoggerFinder*)>(dlsym(library, "setLoggerFinder"))(&theLog());
  std::int32_t count = 0;
  const auto* found = reinterpret_cast<IPluginCreatorInterface* const* (*)(std::int32_t&)>(
      dlsym(library, "getCreators"))(count);
  std::vector<IPluginCreatorV3One*> creators(count);
  std::transform(found, found + count, creators.begin(),
                 [](auto* each) { return static_cast<IPluginCreatorV3One*>(each); });
  return creators;
}

IPluginCreatorV3One& creatorOf(std::string_view name, bool onGpu = true) {
  static std::list<tensorrt::Creator> onCpu;
  if (onGpu) {
    for (IPluginCreatorV3One* creator : creatorsOfTheLibrary()) {
      if (creator->getPluginName() == name) return *creator;
    }
  }
  tensorrt::useLoggerFinder(&theLog());
  for (const auto& identity : tensorrt::identities(bind::cpuKernel)) {
    if (!onGpu && identity.name == name) return onCpu.emplace_back(identity);
  }
  throw std::runtime_error("there is no creator " + std::string(name));
}

IPluginV3OneBuild& building(const Plugin& plugin) {
  return *static_cast<IPluginV3OneBuild*>(plugin->getCapabilityInterface(PluginCapabilityType::kBUILD));
}

IPluginV3OneRuntime& running(const Plugin& plugin) {
  return *static_cast<IPluginV3OneRuntime*>(plugin->getCapabilityInterface(PluginCapabilityType::kRUNTIME));
}

DynamicPluginTensorDesc portOf(DType type, const Shape& shape) {
  Dims dims{static_cast<std::int32_t>(shape.size()), {}};
  std::ranges::copy(shape, &dims.d[0]);
  return {{dims, typeOf(type), TensorFormat::kLINEAR, 1}, dims, dims, dims};
}

// Only the attributes that its creator lists, in the types that the ONNX parser gives them.
Fields nodeFor(IPluginCreatorV3One& creator, const Problem& problem) {
  Params params = problem.params;
  if (problem.outputs[0].dtype == DType::Int32) params["index_type"] = std::string("int32");
  Fields fields;
  const PluginFieldCollection& listed = *creator.getFieldNames();
  for (const PluginField& field : std::vector(listed.fields, listed.fields + listed.nbFields)) {
    const std::string name = field.name;
    const auto found = params.find(name == "nsample" ? "samples" : name);
    if (found == params.end()) continue;
    const std::string text = toString(found->second);
    if (field.type == PluginFieldType::kINT32) fields.add(name, std::stoi(text));
    if (field.type == PluginFieldType::kFLOAT32) fields.add(name, std::stof(text));
    if (field.type == PluginFieldType::kCHAR) fields.add(name, text);
  }
  return fields;
}

/// A problem's inputs as a layer has them: with no gap, and then its outputs.
struct Layer {
  explicit Layer(const Problem& problem) : inputs(problem.inputs) {
    while (!inputs.back()) inputs.pop_back();
    for (Array& input : inputs) {
      if (!input)
        input = Array::of({inputs[0].dim(0)}, std::vector<std::int64_t>(inputs[0].dim(0), INT32_MAX));
      ports.push_back(portOf(input.dtype(), input.shape()));
    }
    for (const auto& [type, shape] : problem.outputs) ports.push_back(portOf(type, shape));
    inputCount = static_cast<std::int32_t>(inputs.size());
    outputCount = static_cast<std::int32_t>(problem.outputs.size());
  }

  std::vector<Array> inputs;
  std::vector<DynamicPluginTensorDesc> ports;
  std::int32_t inputCount, outputCount;
};

void expectTypesAndShapes(IPluginV3OneBuild& plugin, const Layer& layer, const Problem& problem) {
  ASSERT_EQ(plugin.getNbOutputs(), layer.outputCount);
  Sizes sizes;
  std::vector<DataType> types(layer.ports.size());
  std::vector<DimsExprs> shapes(layer.ports.size());
  for (std::int32_t i = 0; i < layer.inputCount; ++i) {
    types[i] = layer.ports[i].desc.type;
    for (const std::int64_t size : layer.inputs[i].shape())
      shapes[i].d[shapes[i].nbDims++] = sizes.dynamic(size);
  }
  const std::int32_t in = layer.inputCount, out = layer.outputCount;
  ASSERT_EQ(plugin.getOutputDataTypes(&types[in], out, types.data(), in), 0) << theLog().last;
  ASSERT_EQ(plugin.getOutputShapes(shapes.data(), in, nullptr, 0, &shapes[in], out, sizes), 0)
      << theLog().last;
  for (std::int32_t i = 0; i < out; ++i) {
    EXPECT_EQ(types[in + i], typeOf(problem.outputs[i].dtype));
    Shape shape(shapes[in + i].nbDims);
    std::transform(&shapes[in + i].d[0], &shapes[in + i].d[shape.size()], shape.begin(), Sizes::valueOf);
    EXPECT_EQ(shape, problem.outputs[i].shape);
  }
  for (std::int32_t place = 0; place < in + out; ++place) {
    auto ports = layer.ports;
    EXPECT_TRUE(plugin.supportsFormatCombination(place, ports.data(), in, out));
    ports[place].desc.format = TensorFormat::kCHW4;
    EXPECT_FALSE(plugin.supportsFormatCombination(place, ports.data(), in, out));
    ports[place] = {{ports[place].desc.dims, DataType::kINT8, TensorFormat::kLINEAR, 1}, {}, {}, {}};
    EXPECT_FALSE(plugin.supportsFormatCombination(place, ports.data(), in, out));
  }
}

void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// Capturing fails on any allocation or wait, and leaves out work on any other stream.
void throughAGraph(const std::function<void(cudaStream_t)>& enqueue, const std::function<void()>& spoil) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  require(cudaStreamCreate(&stream));
  enqueue(stream);
  require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue(stream);
  require(cudaStreamEndCapture(stream, &graph));
  require(cudaGraphInstantiate(&ready, graph, 0));
  require(cudaDeviceSynchronize());
  spoil();
  require(cudaGraphLaunch(ready, stream));
  require(cudaDeviceSynchronize());
  require(cudaGraphExecDestroy(ready));
  require(cudaGraphDestroy(graph));
  require(cudaStreamDestroy(stream));
}

class Life : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  void* allocate(std::size_t bytes) {
    void* data = nullptr;
    if (onGpu) require(cudaMallocManaged(&data, std::max<std::size_t>(bytes, 1)));
    return (onGpu ? memory.emplace_back(data, cudaFree)
                  : memory.emplace_back(std::malloc(bytes + 1), std::free))
        .get();
  }

  Outputs execute(const Plugin& stored, const Layer& layer, const Problem& problem,
                  std::size_t workspaceBytes) {
    const Plugin attached(running(stored).attachToContext(nullptr));
    const std::int32_t in = layer.inputCount;
    std::vector<PluginTensorDesc> ports(layer.ports.size());
    std::ranges::transform(layer.ports, ports.begin(), &DynamicPluginTensorDesc::desc);
    EXPECT_EQ(running(attached).setTactic(0), 0);
    EXPECT_EQ(running(attached).onShapeChange(ports.data(), in, &ports[in], layer.outputCount), 0)
        << theLog().last;
    // A clone need not be told the shapes again.
    const Plugin cloned(attached->clone());

    Outputs outputs;
    std::vector<void*> data;
    for (const Array& input : layer.inputs)
      std::ranges::copy(input.bytes(),
                        static_cast<std::byte*>(data.emplace_back(allocate(input.bytes().size()))));
    for (const auto& [type, shape] : problem.outputs)
      data.push_back(allocate(outputs.emplace_back(type, shape).bytes().size()));
    constexpr std::size_t kGuard = 256;
    auto* workspace = static_cast<char*>(allocate(workspaceBytes + kGuard));
    const auto spoil = [&] {
      std::fill_n(workspace, workspaceBytes + kGuard, 'x');
      for (std::size_t i = 0; i < outputs.size(); ++i)
        std::fill_n(static_cast<char*>(data[in + i]), outputs[i].bytes().size(), 'x');
    };
    const auto enqueue = [&](cudaStream_t stream) {
      EXPECT_EQ(running(cloned).enqueue(ports.data(), &ports[in], data.data(), &data[in], workspace, stream),
                0)
          << theLog().last;
    };
    spoil();
    onGpu ? throughAGraph(enqueue, spoil) : enqueue(nullptr);
    EXPECT_EQ(std::string(workspace + workspaceBytes, kGuard), std::string(kGuard, 'x'));
    for (std::size_t i = 0; i < outputs.size(); ++i)
      std::copy_n(static_cast<std::byte*>(data[in + i]), outputs[i].bytes().size(),
                  outputs[i].bytes().begin());
    memory.clear();
    return outputs;
  }

  const bool onGpu = std::get<1>(GetParam());
  std::vector<std::shared_ptr<void>> memory;
};

TEST_P(Life, FromANodeThroughAStoredEngineToItsAnswer) {
  if (onGpu) KS_NEEDS_GPU();
  const std::string_view name = std::get<0>(GetParam());
  const auto all = tensorrt::identities(bind::cpuKernel);
  const auto op = builtIn(std::ranges::find(all, name, &tensorrt::Identity::name)->op->name);
  IPluginCreatorV3One& creator = creatorOf(name, onGpu);
  for (std::uint64_t seed = 1; seed <= 24; ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = op->randomCase(seed);
    const Layer layer(problem);
    Plugin parsed = nodeFor(creator, problem).create(creator);
    ASSERT_NE(parsed, nullptr) << theLog().last;
    Plugin built(parsed->clone());
    parsed = nullptr;
    expectTypesAndShapes(building(built), layer, problem);
    ASSERT_FALSE(HasFailure());

    auto profile = layer.ports;
    for (auto& port : profile) {
      if (op->spec.name == "ms_deform_attn" && &port == &profile[1]) continue;
      port.desc.dims.d[0] = -1;
      port.min.d[0] = 1;
      port.max.d[0] += seed % 3;
    }
    const std::int32_t in = layer.inputCount, out = layer.outputCount;
    ASSERT_EQ(building(built).configurePlugin(profile.data(), in, &profile[in], out), 0) << theLog().last;
    const std::size_t workspace = building(built).getWorkspaceSize(profile.data(), in, &profile[in], out);
    const Fields engine(*running(built).getFieldsToSerialize());
    built = nullptr;

    const Plugin loaded = engine.create(creator, TensorRTPhase::kRUNTIME);
    ASSERT_NE(loaded, nullptr) << theLog().last;
    const Outputs outputs = execute(loaded, layer, problem, workspace), expected = referenceOf(*op, problem);
    if (op->spec.exact) {
      EXPECT_TRUE(outputs == expected);
    } else {
      const Judgement judgement = op->validate(problem, expected, outputs);
      EXPECT_TRUE(isRight(judgement.verdict)) << judgement.reason;
    }
  }
}

// TensorRT sizes the workspace once, for a profile's largest shapes, and does not tell `enqueue` how large it
// is.
TEST_P(Life, NoSmallerCallNeedsMoreWorkspace) {
  if (onGpu) KS_NEEDS_GPU();
  const std::string_view name = std::get<0>(GetParam());
  const auto all = tensorrt::identities(onGpu ? bind::cudaKernel : bind::cpuKernel);
  const tensorrt::Identity& identity = *std::ranges::find(all, name, &tensorrt::Identity::name);
  bind::Settings settings(*identity.op);
  for (const bind::Attribute& attribute : identity.op->attributes) {
    if (attribute.fallback == nullptr) settings.set(attribute.name, std::int64_t{64});
  }
  const Plugin plugin(tensorrt::makePlugin(identity, settings));
  const auto shapesFor = [&](std::int64_t batch, std::int64_t size) -> std::vector<std::pair<DType, Shape>> {
    using enum DType;
    if (name == "BallQuery") return {{Float32, {batch, size, 3}}, {Float32, {batch, size / 4, 3}}};
    const Shape frustum{batch, 1, 4, 4, size / 64}, samples{batch, size, 2, 1, 4};
    if (name == "BevPool")
      return {{Float16, frustum}, {Float16, {batch, 1, 4, size / 64, 32}}, {Int32, frustum}};
    if (name != "MsDeformAttn") return {{Float32, {batch, size, 3}}};
    return {{Float16, {batch, size, 2, 8}},
            {Int64, {1, 2}},
            {Float32, {batch, size, 2, 1, 4, 2}},
            {Float32, samples}};
  };
  std::map<std::pair<std::int64_t, std::int64_t>, std::size_t> needs;
  for (const std::int64_t batch : {1, 2, 3, 8, 33, 200}) {
    for (std::int64_t size = 64; size < 300'000; size += size / 3) {
      std::vector<DynamicPluginTensorDesc> ports;
      std::vector<std::optional<bind::Tensor>> tensors;
      for (const auto& [type, shape] : shapesFor(batch, size)) {
        ports.push_back(portOf(type, shape));
        tensors.emplace_back(bind::Tensor{tensorrt::elementOf(typeOf(type)), shape});
      }
      needs[{batch, size}] = bind::Call(settings, tensors).workspaceBytes(*identity.kernel);
      const std::size_t given = building(plugin).getWorkspaceSize(
          ports.data(), static_cast<std::int32_t>(ports.size()), nullptr, 0);
      for (const auto& [smaller, bytes] : needs) {
        if (smaller.second > size) continue;
        ASSERT_LE(bytes, given) << smaller.first << " x " << smaller.second << " in " << batch << " x "
                                << size;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Life,
                         testing::Combine(testing::Values("Fps", "BallQuery", "MsDeformAttn", "BevPool",
                                                          "KDTreeFpsample"),
                                          testing::Bool()),
                         [](const auto& info) {
                           return std::get<0>(info.param) +
                                  std::string(std::get<1>(info.param) ? "_on_gpu" : "");
                         });

TEST(Library, HasItsCreatorsUnderTheNamesThatExportsUse) {
  std::vector<std::string> names;
  for (IPluginCreatorV3One* creator : creatorsOfTheLibrary())
    names.push_back(std::string(creator->getPluginNamespace()) + ":" + creator->getPluginName() + ":" +
                    creator->getPluginVersion());
  EXPECT_EQ(names, (std::vector<std::string>{"kernelscope:Fps:1", "kernelscope:BallQuery:1",
                                             "kernelscope:MsDeformAttn:1", "kernelscope:BevPool:1",
                                             ":KDTreeFpsample:1"}));
}

TEST(Library, LoadsBesideAnotherKDTreeFpsampleAndOtherwiseAnswersToThatName) {
  const char* path = std::getenv("KERNELSCOPE_TEST_TENSORRT");
  if (path == nullptr) GTEST_SKIP() << "KERNELSCOPE_TEST_TENSORRT does not name TensorRT's library";
  void* runtime = dlopen(path, RTLD_NOW);
  ASSERT_NE(runtime, nullptr) << dlerror();
  IPluginRegistry& registry =
      *reinterpret_cast<decltype(&getPluginRegistry)>(dlsym(runtime, "getPluginRegistry"))();
  IPluginCreatorV3One& other = creatorOf("KDTreeFpsample", false);
  ASSERT_TRUE(registry.registerCreator(other, ""));
  auto* library = registry.loadLibrary(KS_PLUGIN_LIBRARY);
  ASSERT_NE(library, nullptr);
  EXPECT_NE(registry.getCreator("Fps", "1", "kernelscope"), nullptr);
  EXPECT_EQ(registry.getCreator("KDTreeFpsample", "1", ""), &other);
  registry.deregisterLibrary(library);
  ASSERT_TRUE(registry.deregisterCreator(other));

  for (int load = 0; load < 2; ++load) {
    library = registry.loadLibrary(KS_PLUGIN_LIBRARY);
    ASSERT_NE(library, nullptr);
    registry.deregisterLibrary(library);
    auto* ours = static_cast<IPluginCreatorV3One*>(registry.getCreator("KDTreeFpsample", "1", ""));
    ASSERT_NE(ours, nullptr);
    EXPECT_STREQ(ours->getFieldNames()->fields[0].name, "nsample");
  }
}

TEST(Library, NamesABadField) {
  const std::vector<std::pair<Fields, std::string>> cases{
      {Fields(), "samples is not given"},
      {Fields().add("npoint", 4), "no attribute 'npoint'"},
      {Fields().add("samples", -4), "samples must be from 1"},
      {Fields().add("samples", 1.5F), "samples must be"},
      {Fields().add("samples", Fields::Type::kINT32, std::array{1, 2}.data(), 2),
       "samples must be one value"},
      {Fields().add("samples", 4).add("index_type", "int8"), "index_type must be int64 or int32"}};
  for (const auto& [fields, message] : cases) {
    EXPECT_EQ(fields.create(creatorOf("Fps")), nullptr);
    EXPECT_TRUE(mentions(theLog().last, message));
  }
}

TEST(Library, NamesABadShapeAndThrowsNothing) {
  const Plugin plugin = Fields().add("nsample", 16).create(creatorOf("KDTreeFpsample"));
  const auto output = portOf(DType::Int64, {1, 16}).desc;
  for (const auto& [shape, message] : {std::pair<Shape, std::string>({1, 3, 100}, "points must be [B,N,3]"),
                                       {{1, 8, 3}, "samples must be from 1 to the point count"}}) {
    const auto input = portOf(DType::Float32, shape).desc;
    EXPECT_NE(running(plugin).onShapeChange(&input, 1, &output, 1), 0);
    EXPECT_TRUE(mentions(theLog().last, message));
  }
  EXPECT_NE(running(plugin).onShapeChange(nullptr, 0, &output, 1), 0);
}

}  // namespace
}  // namespace ks::test
