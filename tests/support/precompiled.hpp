// Parsing these once takes a third off the time that the tests take to build.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <complex>
#include <filesystem>
#include <functional>
#include <numeric>
#include <random>
#include <ranges>
#include <span>
#include <stop_token>
#include <thread>
