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
        if (verb != "load" && verb != "infer" && verb != "unload") return "unsupported";
        if (verb != "unload" && !(words >> count && count >= 0)) return "error expected a count";
        if (verb != "load" && networks_.empty()) return "error no network is loaded";
        try {
            if (verb == "load") Load(count);
            if (verb == "infer") Infer(count);
            if (verb == "unload") Unload();
        } catch (const std::exception& error) {
            return std::string("error ") + error.what();
        }
        return "ok";
    }

private:
    // An input, a chain of activation layers, and an output.
    void Load(long inner_layers) {
        armnn::INetworkPtr network = armnn::INetwork::Create();
        armnn::IConnectableLayer* last = network->AddInputLayer(0, "input");
        auto append = [&last](armnn::IConnectableLayer* layer) {
            last->GetOutputSlot(0).SetTensorInfo({{1, kElements}, armnn::DataType::Float32});
            last->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
            last = layer;
        };
        armnn::ActivationDescriptor relu;
        relu.m_Function = armnn::ActivationFunction::ReLu;
        for (long index = 0; index < inner_layers; ++index) {
            append(network->AddActivationLayer(relu, ("layer" + std::to_string(index)).c_str()));
        }
        append(network->AddOutputLayer(0, "output"));

        auto optimized = armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime_->GetDeviceSpec());
        armnn::NetworkId id = 0;
        std::string problem;
        Check(runtime_->LoadNetwork(id, std::move(optimized), problem), "can't load: " + problem);
        networks_.push_back(id);
        Rest();
    }

    void Infer(long count) {
        const armnn::NetworkId id = networks_.back();
        std::vector<float> input(kElements, 1.0f), output(kElements);
        armnn::InputTensors inputs{{0, {runtime_->GetInputTensorInfo(id, 0), input.data()}}};
        armnn::OutputTensors outputs{{0, {runtime_->GetOutputTensorInfo(id, 0), output.data()}}};
        for (long run = 0; run < count; ++run) {
            Check(runtime_->EnqueueWorkload(id, inputs, outputs), "the inference failed");
            Rest();
        }
    }

    void Unload() {
        Check(runtime_->UnloadNetwork(networks_.back()), "can't unload");
        networks_.pop_back();
    }

    // Arm NN has 15 buffers, and aborts if its sending thread doesn't get to empty them.
    void Rest() const { std::this_thread::sleep_for(pace_); }

    static void Check(armnn::Status status, const std::string& problem) {
        if (status != armnn::Status::Success) throw std::runtime_error(problem);
    }

    armnn::IRuntimePtr runtime_;
    std::chrono::microseconds pace_;
    std::vector<armnn::NetworkId> networks_;
};

}  // namespace

int main(int argc, char** argv) {
    armnn::IRuntime::CreationOptions options;
    auto& profiling = options.m_ProfilingOptions;
    profiling.m_EnableProfiling = true;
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
