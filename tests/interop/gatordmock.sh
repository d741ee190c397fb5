#!/bin/sh
# Builds GatordMock from Arm NN's source, against the installed libarmnn.
#
#   gatordmock.sh SOURCE-FOLDER PROGRAM
set -eu
program=$(realpath -m "$2")
cd "$1"
# As one translation unit, the headers are compiled once and not a dozen times.
printf '#include "%s"\n' tests/profiling/gatordmock/*.cpp profiling/common/src/SwTrace.cpp \
    profiling/server/src/basePipeServer/*.cpp profiling/server/src/timelineDecoder/*.cpp |
    "${CXX:-g++}" -std=c++14 -w -x c++ - -I. -Iinclude -Iprofiling -Iprofiling/common/include \
        -Isrc/profiling -Isrc/armnnUtils -Ithird-party \
        -larmnn -lboost_program_options -pthread -o "$program"
