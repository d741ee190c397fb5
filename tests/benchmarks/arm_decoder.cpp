// Gives a little-endian capture to Arm's timeline decoder, keeps each message, and prints how many
// there were. It holds only one packet of the file at a time.
#include <server/include/timelineDecoder/TimelineDecoder.hpp>
#include <server/include/timelineDecoder/TimelineDirectoryCaptureCommandHandler.hpp>

#include <cstdio>

using namespace arm::pipe;
using Model = TimelineDecoder::Model;

int main(int argc, char** argv) {
    FILE* file = argc == 2 ? std::fopen(argv[1], "rb") : nullptr;
    if (!file) {
        std::fputs("usage: arm-decoder CAPTURE\n", stderr);
        return 2;
    }
    static char buffer[1 << 18];
    std::setvbuf(file, buffer, _IOFBF, sizeof buffer);

    TimelineDecoder decoder;
    decoder.SetLabelCallback([](Model& model, auto each) { model.m_Labels.push_back(std::move(each)); });
    decoder.SetEntityCallback([](Model& model, auto each) { model.m_Entities.push_back(each); });
    decoder.SetEventClassCallback([](Model& model, auto each) { model.m_EventClasses.push_back(each); });
    decoder.SetRelationshipCallback([](Model& model, auto each) { model.m_Relationships.push_back(each); });
    decoder.SetEventCallback([](Model& model, auto each) { model.m_Events.push_back(each); });
    TimelineCaptureCommandHandler messages(1, 1, 0, decoder);
    TimelineDirectoryCaptureCommandHandler directory(1, 0, 0, messages, true);

    for (uint32_t header[2]; std::fread(header, sizeof header, 1, file);) {
        const uint32_t length = header[1];
        std::unique_ptr<unsigned char[]> body(length ? new unsigned char[length] : nullptr);
        if (std::fread(body.get(), 1, length, file) != length) {
            std::fputs("the capture is cut off\n", stderr);
            return 1;
        }
        const Packet packet(header[0], length, body);
        if (packet.GetPacketFamily() == 1) {
            packet.GetPacketId() ? messages(packet) : directory(packet);
        }
    }
    const Model& model = decoder.GetModel();
    std::printf("%zu\n", model.m_Labels.size() + model.m_Entities.size() + model.m_EventClasses.size() +
                             model.m_Relationships.size() + model.m_Events.size());
}
