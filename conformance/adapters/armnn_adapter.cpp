// Puts real Arm NN under test. It reads adapter lines on standard input, answers each with `ok`,
// `unsupported` or `error TEXT`, and exits at the end of its input.
//
//   g++ -std=c++17 armnn_adapter.cpp -larmnn -o armnn-adapter
//   armnn-adapter [--timeline] [--capture FILE] [--pace MICROSECONDS]
//
// Arm NN always connects to the protocol's own socket name, so PIPEPROF_ADDRESS has no effect.

#include <armnn/ArmNN.hpp>

#include <chrono>
#include <iostream>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr unsigned kElements = 4;

class Application {
public:
    Application(const armnn::IRuntime::CreationOptions& options, std::chrono::microseconds pace)
        : runtime_(armnn::IRuntime::Create(options)), pace_(pace) {}

    std::string Obey(const std::string& line) {
        std::istringstream words(line);
        std::string verb;
        long count = 0;
        words >> verb;
        if (verb == "build") return Build(words);
        const bool has_count = verb == "load" || verb == "infer" || verb == "rush";
        if (!has_count && verb != "unload" && verb != "reload") return "unsupported";
        if (has_count && !(words >> count && count >= 0)) return "error expected a count";
        if (verb != "load" && networks_.empty()) return "error no network is loaded";
        // An ordinary application doesn't expect its profiler to throw, so this catches nothing.
        if (verb == "rush") Infer(count, {});
        try {
            if (verb == "load") Load(count);
            if (verb == "reload") Load(networks_.back());
            if (verb == "infer") Infer(count, pace_);
            if (verb == "unload") Unload();
        } catch (const std::exception& error) {
            return std::string("error ") + error.what();
        }
        return "ok";
    }

private:
    struct Network {
        std::shared_ptr<armnn::INetwork> model = armnn::INetwork::Create();
        armnn::NetworkId id = 0;
        int inputs = 0, outputs = 0;
    };

    struct Layer {
        std::string name;
        std::vector<size_t> inputs;
        bool feeds_another = false;
    };

    // Each word is NAME:INPUTS. The answer adds the backend of each inner layer.
    std::string Build(std::istream& words) try {
        std::vector<Layer> layers;
        std::vector<std::string> given;
        for (std::string word; words >> word; given.push_back(word)) {
            std::istringstream fields(word);
            Layer layer;
            std::getline(fields, layer.name, ':');
            for (std::string input; std::getline(fields, input, ',');) {
                layer.inputs.push_back(std::stoul(input));
            }
            layers.push_back(layer);
        }
        Load(layers);
        std::string answer = "ok built";
        for (size_t index = 0; index < layers.size(); ++index) {
            const bool is_inner = layers[index].feeds_another && !layers[index].inputs.empty();
            answer += " " + given[index] + (is_inner ? ":CpuRef" : "");
        }
        return answer;
    } catch (const std::exception& error) {
        return std::string("error ") + error.what();
    }

    // An input, a chain of inner layers, and an output.
    void Load(long inner_layers) {
        std::vector<Layer> layers{{"input", {}}};
        for (long index = 0; index <= inner_layers; ++index) {
            const auto name = index < inner_layers ? "layer" + std::to_string(index) : "output";
            layers.push_back({name, {layers.size() - 1}});
        }
        Load(layers);
    }

    // An inner layer is an activation if it has one input, and an addition if it has two.
    void Load(std::vector<Layer>& layers) {
        for (const Layer& layer : layers) {
            for (size_t input : layer.inputs) layers.at(input).feeds_another = true;
        }
        Network loaded;
        const auto network = loaded.model;
        armnn::ActivationDescriptor relu;
        relu.m_Function = armnn::ActivationFunction::ReLu;
        std::vector<armnn::IConnectableLayer*> added;
        for (const Layer& layer : layers) {
            const char* name = layer.name.c_str();
            added.push_back(layer.inputs.empty()       ? network->AddInputLayer(loaded.inputs++, name)
                            : !layer.feeds_another     ? network->AddOutputLayer(loaded.outputs++, name)
                            : layer.inputs.size() == 1 ? network->AddActivationLayer(relu, name)
                                                       : network->AddAdditionLayer(name));
            for (unsigned slot = 0; slot < layer.inputs.size(); ++slot) {
                armnn::IOutputSlot& source = added.at(layer.inputs[slot])->GetOutputSlot(0);
                source.SetTensorInfo({{1, kElements}, armnn::DataType::Float32});
                source.Connect(added.back()->GetInputSlot(slot));
            }
        }
        Load(loaded);
    }

    void Load(Network loaded) {
        auto optimized = armnn::Optimize(*loaded.model, {armnn::Compute::CpuRef}, runtime_->GetDeviceSpec());
        std::string problem;
        Check(runtime_->LoadNetwork(loaded.id, std::move(optimized), problem), "can't load: " + problem);
        networks_.push_back(loaded);
        std::this_thread::sleep_for(pace_);
    }

    void Infer(long count, std::chrono::microseconds pause) {
        const auto [model, id, input_count, output_count] = networks_.back();
        std::vector<float> input(kElements, 1.0f), output(kElements);
        armnn::InputTensors inputs;
        armnn::OutputTensors outputs;
        for (int n = 0; n < input_count; ++n) {
            armnn::TensorInfo info = runtime_->GetInputTensorInfo(id, n);
#if ARMNN_MAJOR_VERSION >= 27  // From 21.11 on, an input must be marked as constant.
            info.SetConstant();
#endif
            inputs.push_back({n, {info, input.data()}});
        }
        for (int n = 0; n < output_count; ++n) {
            outputs.push_back({n, {runtime_->GetOutputTensorInfo(id, n), output.data()}});
        }
        for (long run = 0; run < count; ++run) {
            Check(runtime_->EnqueueWorkload(id, inputs, outputs), "the inference failed");
            if (pause.count()) std::this_thread::sleep_for(pause);
        }
    }

    void Unload() {
        Check(runtime_->UnloadNetwork(networks_.back().id), "can't unload");
        networks_.pop_back();
    }

    static void Check(armnn::Status status, const std::string& problem) {
        if (status != armnn::Status::Success) throw std::runtime_error(problem);
    }

    armnn::IRuntimePtr runtime_;
    // Arm NN has 15 buffers, and aborts if its sending thread doesn't get to empty them.
    std::chrono::microseconds pace_;
    std::vector<Network> networks_;
};

}  // namespace

int main(int argc, char** argv) {
    armnn::IRuntime::CreationOptions options;
    auto& profiling = options.m_ProfilingOptions;
    profiling.m_EnableProfiling = true;
#ifdef BACKENDS_PATH  // For an Arm NN that is unpacked somewhere, and not installed.
    options.m_DynamicBackendsPath = BACKENDS_PATH;
#endif
    std::chrono::microseconds pace(8000);
    for (int index = 1; index < argc; ++index) {
        const std::string flag = argv[index];
        if (flag == "--timeline") {
            profiling.m_TimelineEnabled = true;
        } else if (flag == "--capture" && index + 1 < argc) {
            profiling.m_OutgoingCaptureFile = argv[++index];
        } else if (flag == "--pace" && index + 1 < argc) {
            pace = std::chrono::microseconds(std::atol(argv[++index]));
        } else {
            std::cerr << "usage: armnn-adapter [--timeline] [--capture FILE] [--pace MICROSECONDS]\n";
            return 2;
        }
    }

    Application application(options, pace);
    for (std::string line; std::getline(std::cin, line);) {
        std::cout << application.Obey(line) << std::endl;
    }
}
