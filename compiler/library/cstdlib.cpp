// What <algorithm>, <string_view> and everyday code call in <cstring> and <cstdlib>.
namespace lambent::library {

using Size = __SIZE_TYPE__;

template <class T>
struct Division {
  T quotient, remainder;
};

extern "C" {

void* memcpy(void* to, const void* from, Size size) { return __builtin_memcpy(to, from, size); }
void* memmove(void* to, const void* from, Size size) { return __builtin_memmove(to, from, size); }
void* memset(void* to, int byte, Size size) { return __builtin_memset(to, byte, size); }

// _FORTIFY_SOURCE calls these.
void* __memcpy_chk(void* to, const void* from, Size size, Size) { return memcpy(to, from, size); }
void* __memmove_chk(void* to, const void* from, Size size, Size) { return memmove(to, from, size); }
void* __memset_chk(void* to, int byte, Size size, Size) { return memset(to, byte, size); }

int memcmp(const unsigned char* left, const unsigned char* right, Size size) {
  for (Size at = 0; at < size; ++at)
    if (left[at] != right[at]) return left[at] - right[at];
  return 0;
}

int bcmp(const unsigned char* left, const unsigned char* right, Size size) { return memcmp(left, right, size); }

const void* memchr(const unsigned char* bytes, int wanted, Size size) {
  for (Size at = 0; at < size; ++at)
    if (bytes[at] == static_cast<unsigned char>(wanted)) return bytes + at;
  return nullptr;
}

Size strlen(const char* text) {
  Size length = 0;
  while (text[length] != 0) ++length;
  return length;
}

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long llabs(long x) { return labs(x); }

Division<int> div(int x, int y) { return {x / y, x % y}; }
Division<long> ldiv(long x, long y) { return {x / y, x % y}; }
Division<long> lldiv(long x, long y) { return ldiv(x, y); }
}

}  // namespace lambent::library
