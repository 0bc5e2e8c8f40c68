// cuBLAS and the kernels that go with it, over device memory, for a file that includes none of its headers.
#pragma once

namespace matrices::cublas {

enum class Element { halves, bfloat16s, floats, doubles, bytes };

// The matrices lie row by row, and a factor that is turned lies column by column.
struct Shape {
  int m, n, k;
  bool turns_a = false, turns_b = false;
};

// The result has the factors' type, but is int for bytes.
void multiply(Element element, const Shape& shape, const void* a, const void* b, void* c);

// c = max(0, c + bias[x]) + residual, of bfloat16s in rows of a multiple of 8.
void finish_layer(const Shape& shape, void* c, const void* bias, const void* residual);

inline constexpr int sequence_length = 4096;
// Of bfloat16s, as two products with a softmax between them. `scores` has room for a square for each head.
void attend(int heads, int features, const void* q, const void* k, const void* v, void* scores, void* out);

}  // namespace matrices::cublas
