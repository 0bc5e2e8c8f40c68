#include "agreement.hpp"

#include <utility>

TEST(ControlFlow, ShortCircuitsAndElseChains) {
  expect_same([](int i) {
    int calls = 0;
    auto divides = [&](int divisor) { return ++calls, divisor != 0 && 360 % divisor == 0; };
    int kind = 4;
    if (divides(i % 11) && (divides(i % 7) || i > 200))
      kind = 1000 / (i % 11);
    else if (i % 3 == 0 || divides(i))
      kind = 77 % (i + 1);
    return results(kind, calls);
  });
}

TEST(ControlFlow, SwitchInLoopWithEveryWayOut) {
  expect_same([](int i) {
    int total = 0;
    for (int step = 0; step < i % 23; ++step) {
      switch (noise(i * 31 + step) % 9) {
        case 0: continue;
        case 1: total += 5; [[fallthrough]];
        case 2:
        case 3: total ^= step; break;
        case 4:
          if (total > 40) return results(-total, step);
          break;
        case 7: goto finished;
        default: total += 100 / (step + 1);
      }
      total += 3;
    }
    total *= 2;
  finished:
    return results(total, -1);
  });
}

TEST(ControlFlow, LeavesAndContinuesAnOuterLoop) {
  expect_same([](int i) {
    unsigned sum = 0;
    int row = 0;
    for (; row < i % 13; ++row) {
      for (int column = 0; column < i % 7; ++column) {
        const auto draw = noise(i + row * 17 + column) % 19;
        if (draw == 0) goto out;
        if (draw < 4) goto next_row;
        sum = sum * 3 + draw;
      }
      sum += 1000;
    next_row:;
    }
  out:
    return results(sum, row);
  });
}

TEST(ControlFlow, LoopWithTwoEntries) {
  expect_same([](int i) {
    std::uint64_t state = i;
    int turns = 0;
    if (i % 2) goto second;
  first:
    state = noise(state);
    if (state % 5 == 0) return results(state, turns);
  second:
    state = state / 3 + ++turns;
    if (state % 7 != 0) goto first;
    return results(state, -turns);
  });
}

TEST(ControlFlow, VariablesThatTradePlaces) {
  expect_same([](int i) {
    unsigned a = i, b = 1, c = 7, previous = 0, current = 1;
    for (auto state = noise(i); state % 16 != 0; state = noise(state)) {
      const unsigned first = a;
      a = b, b = c, c = first;
      const unsigned next = previous + current;
      previous = current, current = next;
    }
    return results(a, b, c, previous);
  });
}

// Nested as the branches are, this would pass the depth that OpenCL compilers allow.
TEST(ControlFlow, HundredsOfEarlyExits) {
  expect_same([](int i) {
    unsigned state = i;
    int passed = 0;
    auto passes = [&](int step) {
      return (state = state * 1664525 + 1013904223 / (state % 8 + step + 1)) % 101 != 0 && ++passed;
    };
    [&]<int... step>(std::integer_sequence<int, step...>) {
      (void)((passes(step) && passes(step + 1)) && ...);
    }(std::make_integer_sequence<int, 140>());
    return results(state, passed);
  });
}
