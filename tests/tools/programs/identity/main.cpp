// Prints 412 934 16 2.5 in the user's locale, and then what each library named gives, loading and unloading it.
#include "common.hpp"

#include <dlfcn.h>

#include <clocale>
#include <cstdio>

int main(int argc, char** argv) {
  std::setlocale(LC_ALL, "");
  float größe = 2;
  lambent::parallel_for(1, [&](int i) {
    if (i == 0) größe *= 1.25F;
  });
  std::printf("%d %d %d %.1f", first_part(2), second_part(3), squared(4), größe);
  for (int number = 1; number < argc; ++number) {
    void* library = dlopen(argv[number], RTLD_NOW);
    std::printf(" %d", reinterpret_cast<int (*)(int)>(dlsym(library, "_Z11loaded_parti"))(1));
    dlclose(library);
  }
}
