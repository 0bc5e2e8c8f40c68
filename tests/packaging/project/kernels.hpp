#pragma once

constexpr int factor = 3;

int last_multiple(int count);
