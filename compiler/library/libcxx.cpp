// What libc++ compiles into its shared library, and its headers call: the sort of numbers.
namespace std {
inline namespace __1 {

template <class, class>
struct __less {};

// Heapsort, which needs no stack.
template <class Less, class Pointer>
void __sort(Pointer first, Pointer last, Less) {
  for (long size = last - first, unheaped = size / 2; size > 1;) {
    const auto sinking = unheaped > 0 ? first[--unheaped] : first[--size];
    if (first + size != last) first[size] = first[0];
    long hole = unheaped;
    for (long child = 2 * hole + 1; child < size; hole = child, child = 2 * hole + 1) {
      if (child + 1 < size && first[child] < first[child + 1]) ++child;
      if (!(sinking < first[child])) break;
      first[hole] = first[child];
    }
    first[hole] = sinking;
  }
}

#define LAMBENT_DEFINE(T) template void __sort<__less<T, T>&, T*>(T*, T*, __less<T, T>&);
#define LAMBENT_DEFINE_BOTH(T) LAMBENT_DEFINE(signed T) LAMBENT_DEFINE(unsigned T)
LAMBENT_DEFINE(char)
LAMBENT_DEFINE(wchar_t)
LAMBENT_DEFINE(float)
LAMBENT_DEFINE(double)
LAMBENT_DEFINE_BOTH(char)
LAMBENT_DEFINE_BOTH(short)
LAMBENT_DEFINE_BOTH(int)
LAMBENT_DEFINE_BOTH(long)
LAMBENT_DEFINE_BOTH(long long)

}  // namespace __1
}  // namespace std
