// Declares as much of Kaitai's C++ runtime as the generated parsers use, to type-check them.
#pragma once
#include <cstdint>
#include <string>

#define KAITAI_STRUCT_VERSION 11000L

namespace kaitai {

struct kstream {
    explicit kstream(const std::string& data);
    bool is_eof() const;
    uint64_t pos();
    uint64_t size();
    void seek(uint64_t position);
    uint8_t read_u1();
    uint16_t read_u2le(), read_u2be();
    uint32_t read_u4le(), read_u4be();
    uint64_t read_u8le(), read_u8be();
    int32_t read_s4le(), read_s4be();
    int64_t read_s8le(), read_s8be();
    double read_f8le(), read_f8be();
    std::string read_bytes(std::streamsize length);
    std::string read_bytes_full();
    std::string read_bytes_term(char terminator, bool include, bool consume, bool eos_error);
    static int mod(int a, int b);
    static uint8_t byte_array_max(std::string bytes);
};

struct kstruct {
    explicit kstruct(kstream* io);
    virtual ~kstruct();
    kstream* _io();
    kstream* m__io;
};

}  // namespace kaitai
