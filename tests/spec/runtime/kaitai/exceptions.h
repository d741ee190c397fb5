// Declares the errors of Kaitai's C++ runtime that the generated parsers throw.
#pragma once
#include "kaitaistruct.h"

namespace kaitai {

struct undecided_endianness_error {
    explicit undecided_endianness_error(std::string path);
};
template <typename T> struct validation_expr_error {
    validation_expr_error(const T& actual, kstream* io, std::string path);
};
template <typename T> struct validation_less_than_error {
    validation_less_than_error(const T& least, const T& actual, kstream* io, std::string path);
};
template <typename T> struct validation_greater_than_error {
    validation_greater_than_error(const T& most, const T& actual, kstream* io, std::string path);
};

}  // namespace kaitai
